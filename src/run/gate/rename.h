/* Renames within the reproducers of a report, as far as they then still fail the same way. */
#pragma once

#include "cuda/toolkit.h"
#include "report/report.h"

/* Whether this identifier or string (see Renamer) has to go. */
typedef bool (*NameFilter)(const char *name, const void *data);

/* Returns a copy of `report` in which the names that `filter` picks (NULL: all of the user's) are
 * gone from the reproducers and the failure, verified again. Those that the failure needs stay,
 * and are added to `needed`. */
Report *report_rename(const Report *report, const Toolkit *toolkit, NameFilter filter,
                      const void *data, Words *needed, GError **error);

/* The same without a compile: all that `filter` picks goes, and so do comments. */
Report *report_rename_untried(const Report *report, NameFilter filter, const void *data);

/* Whether every reproducer still fails the same way. If so, the failure's words become those that
 * the first one brings. */
bool report_confirm(Report *report, const Toolkit *toolkit);

/* Adds a note for each of those: "the failure needs the name 'x', so CONSEQUENCE". */
void report_note_needed(Report *report, const Words *needed, const char *consequence);
