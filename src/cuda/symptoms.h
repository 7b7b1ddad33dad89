/* Compiler messages that point at the machine or the command, and not at a bug. */
#pragma once

#include "cuda/problem.h"
#include "cuda/toolkit.h"

/* What `log`, printed by a program of `toolkit`, gives away; NULL when nothing. */
Problem *symptom_in(const char *log, const Toolkit *toolkit);

/* NULL when the toolkit has `architecture`: "sm_90a", "compute_80". */
Problem *architecture_lacking(const Toolkit *toolkit, const char *architecture);
