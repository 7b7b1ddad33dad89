/* The state of one reduction, which its routes share. */
#pragma once

#include "reduction/expansion.h"
#include "reduction/front_end.h"
#include "reduction/line_map.h"
#include "reduction/reduction.h"
#include "reduction/verdict_cache.h"

/* Above this, a candidate costs much more than the compiler's start, and the search is preceded by
 * narrowing: see narrow.h. */
#define LARGE_TOKENS 6000

typedef struct {
    Reduction *result;
    const ReductionOptions *options;
    Compilation *original;    /* its scratch folder holds the preprocessed text */
    bool is_behind_front_end; /* cicc fails after its front end has accepted the code */
    char *first_scope;        /* see first_compile.c */
    bool headers_are_bulk;    /* the user's own are many */
    LineMap *lines;           /* of the user's files */
    Expansion *expansion;     /* see context_expansion */
    bool has_located;         /* the first culprit is certain, and stays */
    /* Of Source: ever smaller ones from which code was only taken away; and libclang's facts of the
     * first. They show the way to a culprit. */
    GPtrArray *uncut;
    Facts *facts;
    VerdictCache *cache;
    FrontEnd *front_end;
    Gate *cores; /* shared by the search and the verifications that run beside it */
    Checkpoint checkpoint;
    void *checkpoint_data;
    gint64 began;
    guint compiles_before;
    double compile_seconds; /* of the original, as the unit for budgets of time */
    Limits search_limits;   /* for the failing stage of a candidate */
    Words *other_stacks;    /* with which an input that gave the failure's own has crashed too */
    GMutex lock;            /* for `trouble`, `other_stacks` and the side failures */
    GError *trouble;        /* why the search had to stop */
} Context;

double context_seconds(const Context *context);

/* The seconds that so many compiles of the original take, each counted as one at least. */
double context_budget(const Context *context, double compiles);

/* Out of time, interrupted or in trouble. */
bool context_must_stop(Context *context);

/* Takes over `error`; the first one counts. */
void context_trouble(Context *context, GError *error);

/* Adds a point to the history. */
void context_note_size(Context *context, guint tokens);

/* Takes over `repro` as the best so far. */
void context_keep(Context *context, Reproducer *repro);

/* Takes over both, as the first culprit and the way to it, and has them shown. */
void context_tell_culprit(Context *context, Place *culprit, GPtrArray *way);

/* Runs the preprocessor again, the first time. Not for several threads at once. */
const Expansion *context_expansion(Context *context);

/* Judges outcomes of one input, one after another, until it needs no further compile. Start it as
 * {context}. */
typedef struct {
    Context *context;
    guint least; /* how many compiles a miss takes, if more than the failure itself asks for */
    guint misses, unknowns;
    Words *stacks;
    Verdict verdict;
} Hearing;

/* For an input that is expected to fail, so that a miss would be dear. */
#define HEARING_THOROUGH 8

bool hearing_goes_on(Hearing *hearing, const Outcome *outcome);

/* Brings the figures of the result up to date. */
void context_count(Context *context);
