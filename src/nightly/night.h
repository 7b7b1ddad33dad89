/* One night: every kernel of a corpus compiled in every way asked for, and set against the nights
 * before. night.c runs the steps that are declared here, in this order. */
#pragma once

#include "cuda/compile.h"
#include "nightly/fingerprint.h"
#include "nightly/store.h"

typedef struct {
    const char *version; /* ours */
    const char *out;     /* NULL: a folder named after `name` */
    const char *name;    /* of the corpus or the build, as the user gave it */
    const char *cuda_root;
    Words *toolkit_places, *flags;
    Words *merge_folders;  /* that hold shards' results */
    Words *reduce_options; /* passed on to each reduction */
    Limits limits;         /* 0: as the manifest says, or the default */
    guint jobs;
    guint shard, shard_count; /* from 1; both 0 for the whole corpus */
    double reduce_seconds;    /* for all reductions together; 0: none are run */
    bool all_toolkits, run_checks, recompile, anonymize;
} NightOptions;

/* In the order in which they are reported. */
typedef enum {
    STATUS_NEW,
    STATUS_CHANGED,
    STATUS_FIXED,
    STATUS_FLAKY,
    STATUS_KNOWN,
    STATUS_UNKNOWN, /* the machine was at fault */
    STATUS_SKIPPED,
    STATUS_PASS,
    STATUS_COUNT,
} Status;

const char *status_name(Status status);

/* A toolkit that some kernel asks for. */
typedef struct {
    char *label;      /* its version; what was asked for, when it is not installed */
    Toolkit *toolkit; /* NULL when it is not installed */
    char *build;      /* see fingerprint_toolkit */
} Column;

typedef enum {
    REDUCTION_PENDING,
    REDUCTION_UNFINISHED, /* it was stopped, and goes on the next night */
    REDUCTION_DONE,
    REDUCTION_FAILED,
    REDUCTION_IMPOSSIBLE, /* a bad flag or a missing file */
} ReductionState;

const char *reduction_state_name(ReductionState state);

/* The failures that are one bug, on whatever kernels, toolkits and nights. */
typedef struct {
    char *id;          /* names its run folder */
    Outcome *failure;  /* with no stack: those are in `sightings` */
    json_t *sightings; /* of {"build", "stack"}, one for each way in which it has been seen */
    char *first_seen;  /* a date */
    bool was_open;     /* some kernel failed this way when the last night ended */
    ReductionState reduction;
    /* Tonight's. */
    GPtrArray *members;  /* of Cell, borrowed */
    GPtrArray *departed; /* of Cell, borrowed: those that now compile, or fail another way */
    Status status;       /* new, known, flaky or fixed; pass when there is nothing to say */
} Group;

/* One kernel, compiled one way. */
typedef struct {
    const Kernel *kernel;
    const Column *column;
    char *variant;            /* "sm_80 debug"; empty without a matrix */
    const char *architecture; /* from the matrix, or NULL */
    Words *flags;
    Limits limits;    /* as asked for; 0 is the default */
    bool runs_checks; /* one cell of each kernel does */
    bool in_matrix;   /* so that what a toolkit does not support is no failure */
    char *command;    /* to show */
    Result *result;   /* NULL when it is skipped or unknown */
    char *reason;     /* why there is no result, or why the checks did not run */
    bool reused, expected;
    Status status;
    Group *group;
    Group *former; /* that it failed in before, when it is fixed or changed; may be NULL */
} Cell;

typedef struct {
    const NightOptions *options;
    const Corpus *corpus;
    char *out; /* absolute */
    int lock;
    guint number;
    char *date;
    Fingerprints *prints;
    Store *store;
    GPtrArray *columns; /* of Column, oldest first */
    GPtrArray *cells;   /* of Cell; those of one kernel stand together */
    GPtrArray *groups;  /* of Group: the history's, then tonight's */
    GPtrArray *notices; /* of Notice */
    json_t *past;       /* the history's "kernels" */
    json_t *trend;      /* the history's "nights" */
    guint counts[STATUS_COUNT], compiled, reused;
    double compile_seconds, reduce_seconds;
} Night;

/* Runs the night and writes its reports. A shard stops after compiling. */
Night *night_run(const Corpus *corpus, const NightOptions *options, GError **error);

/* folder.c: chooses `out`, and waits until no other night is using it. */
bool night_claim_folder(Night *night, GError **error);

/* matrix.c: fills in `columns` and `cells`. */
bool night_plan(Night *night, GError **error);

/* compiles.c: gives each cell a result, or a reason. */
bool night_compile(Night *night, GError **error);

/* grouping.c: gives each failing cell a group. */
void night_group(Night *night);

/* statuses.c: says of each cell and group what has changed. */
void night_judge(Night *night);

/* reductions.c: reduces a member of each group that lacks a finished reduction, while time lasts.
 */
bool night_reduce(Night *night, GError **error);

/* Whether the night has found something that no earlier one reported. */
bool night_has_news(const Night *night);
bool cell_is_news(const Cell *cell);

void night_free(Night *night);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Night, night_free)

Invocation *cell_invocation(const Cell *cell, GError **error);
void cell_free(Cell *cell);
void column_free(Column *column);

/* Takes `failure`. */
Group *group_new(const char *id, Outcome *failure, const char *first_seen);
Group *night_find_group(const Night *night, const char *id);
void group_free(Group *group);
