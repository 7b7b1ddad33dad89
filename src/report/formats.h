/* The ways to write a Report: one file of this folder for each. */
#pragma once

#include "report/report.h"
#include "triage/triage.h"

#define BUNDLE_NAME "bundle.tar.gz"

/* repro.sh */
char *report_script(const Report *report);

/* report.md */
char *report_markdown(const Report *report);

/* report.html. It shows the user's files, which it reads from where they lie. */
char *report_html(const Report *report, const Words *user_files);

/* bundle.tar.gz, from a report that is fit to share. It unpacks into one folder. */
bool report_write_bundle(const Report *report, const char *path, GError **error);

/* On standard output, in this order, each as soon as it is known. `folder` is the run folder. */
void report_print_failure(const Report *report);
/* `shown` is the first culprit as it was printed earlier, or NULL. Only what is new is printed. */
void report_print_culprit(const Report *report, const json_t *shown, bool is_final);
void report_print_reproducer(const Report *report, const char *folder);
/* The last of those in the report. */
void report_print_workaround(const Report *report, const char *folder);
void report_print_answer(const Report *report, Answer answer);
/* `spared` is the run folder where this run stood aside for an earlier result, or NULL. */
void report_print_advice(const Report *report, const char *folder, const char *spared);
void report_print_stats(const Report *report);

/* In place of all those, when `command` does not fail. */
void report_print_compiles(const Report *report, const char *command);
