/* Turns what each step of a run found into the plain data of a Report. */
#pragma once

#include "reduction/reduction.h"
#include "report/report.h"
#include "triage/triage.h"

/* `finished` is false at a checkpoint. */
Report *report_of_reduction(const Reduction *reduction, const ReductionOptions *options,
                            bool finished);

/* Appends it to "workarounds", with its patch as a file. */
void report_add_workaround(Report *report, const Workaround *workaround,
                           const Invocation *invocation);

/* Reads no other part of `triage`. */
void report_add_answer(Report *report, const Invocation *invocation, const Triage *triage,
                       Answer answer);

void report_add_triage(Report *report, const Reduction *reduction, const Triage *triage);

/* Of this process and its largest child, up to now. */
void report_add_peak_memory(Report *report);

/* An object with "file", as seen from the command's folder, and "line"; an empty one for NULL. */
json_t *place_to_json(const Place *place, const Invocation *invocation);
