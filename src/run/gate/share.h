/* The one gate for what is to be attached. report.md and the bundle are written from its result
 * alone, and that is built up from a list of what may go out. */
#pragma once

#include "cuda/toolkit.h"
#include "report/report.h"

/* `cleaned` is what report_clean made of `report`. Starts no program. `toolkit` may be NULL. */
Report *report_to_share(const Report *report, const Report *cleaned, const Toolkit *toolkit);
