/* Registers and spills, as `ptxas -v` reports them. */
#pragma once

#include "triage/workspace.h"

/* Judges those texts by the whole command, and measures what compiles: the kernels that hold
 * culprit lines, or where we cannot tell, all of them. `budget` may be NULL. Sets `*last`. */
Verdict compile_and_measure(const Workspace *workspace, const Invocation *invocation,
                            const Words *texts, Budget *budget, Resources *resources,
                            Outcome **last);
