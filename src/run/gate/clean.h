/* The half of the gate (see share.h) that compiles. It leaves in the reproducers only what the
 * failure needs of strings, character lists, comments, private flags and names that tell who the
 * user is. */
#pragma once

#include "cuda/toolkit.h"
#include "report/report.h"

/* A report with nothing but "failure", "options.match", the reproducers that may go out, and notes
 * on what had to stay. Where they cannot be compiled, as after a signal or with `toolkit` NULL, all
 * of that goes and they are marked as not verified. Where none may go out, "withheld" says why. */
Report *report_clean(const Report *report, const Toolkit *toolkit);
