/* The steps between the reduction and the documents: triage, the memory checks, the environment,
 * and the compiles of the gate. */
#pragma once

#include "run/run.h"

/* Saves `report`, before a row that names one of its files is printed. Returns the folder, as it is
 * to be shown. */
typedef const char *(*SaveReport)(const Report *report, void *data);

/* Adds what they find to `report`, and prints each answer when it is known. A step that fails
 * leaves a note: the reproducer is worth a report without it. Returns the result of report_clean.
 */
Report *report_explain(Report *report, const Reduction *reduction, const RunOptions *options,
                       SaveReport save, void *data);
