/* Finds which of a build's commands fail, by running them. */
#pragma once

#include "intake/intake.h"

/* `entries` is of DatabaseEntry; `extra_flags` go after each one's own. Returns Invocations as
 * Intake has them. A command that could not be tried is never taken to compile: if no other fails,
 * its error is the result. */
GPtrArray *probe_entries(const GPtrArray *entries, const Words *extra_flags,
                         const IntakeRequest *request, GError **error);
