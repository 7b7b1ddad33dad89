/* Which run folder belongs to which input. */
#pragma once

#include "cuda/invocation.h"
#include "report/report.h"

/* NAME.ptxbisect; NAME-2.ptxbisect and so on where that holds the result of another file. */
char *run_folder_default(const Invocation *invocation);

/* Whether `json`, of a report.json, are about the files that `invocation` compiles. */
bool facts_are_of_input(const json_t *json, const Invocation *invocation);

/* Refuses a command that reads its sources or headers from the run folder, through links too. */
bool run_folder_check_inputs(const char *folder, const Invocation *invocation, GError **error);
