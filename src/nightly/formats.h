/* The ways to write a night: one file of formats/ for each, and the phrases that they share. */
#pragma once

#include "nightly/night.h"

/* The folder of `out` that holds each group's run folder. */
#define GROUPS_NAME "groups"
#define PAGE_NAME "index.html"

char *night_text(const Night *night);
char *night_json(const Night *night);
char *night_junit(const Night *night);
char *night_sarif(const Night *night);
char *night_markdown(const Night *night);
char *night_html(const Night *night);

/* What a shard says in place of those. */
char *shard_text(const Night *night);

/* Writes every format but the text into `out`. */
bool formats_write(const Night *night, GError **error);

/* "2 new, 1 fixed, 17 known, 980 pass" */
char *phrase_statuses(const guint counts[STATUS_COUNT]);

/* "2,000 compiles: 20 run, 1980 reused, in 3.1 s" */
char *phrase_effort(const Night *night);

/* "scan.cu", or "scan.cu [13.0.88 sm_80]" where the night has more than one way to compile. */
char *phrase_cell(const Night *night, const Cell *cell);

/* "a.cu, b.cu and 3 more", of an array of Cell. */
char *phrase_cells(const Night *night, const GPtrArray *cells, guint most);

/* "ptxas crash: segmentation fault" */
char *phrase_failure(const Outcome *failure);

/* What is wrong with a cell, or was; NULL for one that passes. */
char *phrase_detail(const Cell *cell);

/* NULL unless there is a group, and its reduction was stopped. */
const char *phrase_unfinished(const Group *group);

/* Why a group has no report; NULL when it has one. */
char *phrase_no_report(const Night *night, const Group *group);

/* A file of the group's run folder, relative to `out`; NULL when it is not there. */
char *group_file(const Night *night, const Group *group, const char *name);

/* Likewise its report.md, or the reproducer where that is all that was asked for. */
char *group_report(const Night *night, const Group *group);

/* The groups that there is something to say about, by status. The array borrows them. */
GPtrArray *groups_to_report(const Night *night);

/* Cells that are reported together. */
typedef struct {
    Status status;
    const Group *group; /* may be NULL */
    char *detail;
    GPtrArray *cells; /* borrowed */
} Change;

/* Of Change, by status: every cell but those that pass or are known. */
GPtrArray *changes_to_report(const Night *night);

/* The files that the memory checks could not read, each as "FILE: REASON". */
Words *unchecked_to_report(const Night *night);
