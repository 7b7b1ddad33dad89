/* The memory checks' findings, for people and for scripts. Paths below `base`, an absolute folder,
 * are shown relative to it. For SARIF see report/sarif.h. */
#pragma once

#include "checks/findings.h"

/* "kernel.cu", or the absolute path of a file that lies elsewhere. Borrowed from `place`. */
const char *place_file(const Location *place, const char *base);

/* All findings, as a compiler would print them: place, message, source line, caret, notes and fix.
 * Then all that is unchecked. Empty when there is nothing to say. */
char *findings_text(const Findings *findings, const char *base, bool colour);

/* The arrays "findings" and "unchecked", as in report.json and `check --format json`. */
json_t *findings_json(const Findings *findings, const char *base);
json_t *unchecked_json(const Findings *findings, const char *base);
