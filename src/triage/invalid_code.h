/* Code that every compiler rejects, and whose fault that is. */
#pragma once

#include "triage/workspace.h"

/* NULL where the compiler may be to blame. */
Rejection *invalid_code_explain(const Workspace *workspace);
