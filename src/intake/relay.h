/* Runs a build's command as if we were not there, and keeps a copy of its complaints. Unlike
 * process_run it changes nothing: not the process group, the environment, the limits or the open
 * files, among which is Make's jobserver. */
#pragma once

#include "sys/error.h"

/* Returns false when no process could be started. `status` is as from wait; `complaints` gets the
 * end of what went to standard error. */
bool relay_run(char **argv, int *status, GString *complaints, GError **error);
