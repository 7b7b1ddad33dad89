/* Registers and spills, as `ptxas -v` reports them. */
#pragma once

#include "triage/workspace.h"

/* Compiles those texts under the whole command, and measures what compiles: the kernels that hold
 * culprit lines, or where we cannot tell, all of them. */
Outcome *compile_and_measure(const Workspace *workspace, const Invocation *invocation,
                             const Words *texts, Resources *resources);
