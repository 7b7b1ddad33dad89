/* --anonymize */
#pragma once

#include "cuda/toolkit.h"
#include "report/report.h"

/* Puts reproducers without the user's names and strings in place of the report's own. short.cu is
 * about a library's names, so it is dropped. */
bool report_anonymize(Report *report, const Toolkit *toolkit, GError **error);
