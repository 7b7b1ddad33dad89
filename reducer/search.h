/* The one search: it asks the passes for edits, and the oracle about combinations of them. */
#pragma once

#include "reducer/grammar.h"
#include "reducer/verdict.h"

/* What the compiler said about a candidate that it refused. Both may stay empty. */
typedef struct {
    GArray *spans; /* of Span: the lines of the candidate that its errors point at */
    GArray *names; /* of GQuark: the names that they quote */
} Complaint;

/* The search calls these from several threads at once. */
typedef struct {
    /* Once `*cancel` is set, the answer is no longer needed. */
    Verdict (*judge)(void *data, const Source *candidate, const gint *cancel, Complaint *complaint);
    /* Optional. What libclang knows of the source, or NULL. */
    Facts *(*describe)(void *data, const Source *source, const gint *cancel);
    /* Optional, and never called twice at once: the best source so far has changed. */
    void (*improved)(void *data, const Source *best);
    /* Optional. Ends the search with the best so far. */
    bool (*must_stop)(void *data);
    /* Optional, and never called twice at once: the failure went with this one edit of `base`. */
    void (*was_needed)(void *data, const Source *base, const Edit *edit);
    void *data;
} Oracle;

typedef struct {
    const char *name;
    guint compiles, wins; /* a candidate of several passes' edits counts for the largest */
    guint removed;        /* tokens */
    double seconds;       /* waiting for the oracle */
} PassStats;

/* For searches that follow one another, on one source and with one grammar. */
typedef struct SearchMemory SearchMemory;
SearchMemory *search_memory_new(const Grammar *grammar);
/* Hands over what libclang knows of the source that the first search will start from. */
void search_memory_take_facts(SearchMemory *memory, const Source *source, Facts *facts);
/* The latest that libclang has told; empty at first. */
const Facts *search_memory_facts(const SearchMemory *memory);
/* Every edit gets another chance. */
void search_memory_forget_failures(SearchMemory *memory);
void search_memory_free(SearchMemory *memory);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(SearchMemory, search_memory_free)

typedef struct {
    const Grammar *grammar;
    guint jobs;
    guint zones; /* these three are as in Subject */
    bool code_matters, ptx_is_read;
    /* Optional. Only the passes that it names run, with spaces between. */
    const char *only_passes;
    bool only_guesses; /* of their edits, only those with Edit.is_guess */
    /* Every edit gets another chance, whatever was learnt of it, until none works. */
    bool is_review;
    GArray *stats;        /* of PassStats, added to by name; may be NULL */
    guint patience;       /* how many compiles without a gain end it; 0: several hundred */
    double least_gain;    /* the share of the weight below which a gain does not count for that */
    SearchMemory *memory; /* carries what was learnt over to the next search; may be NULL */
} SearchOptions;

/* `start` must fail the wanted way. Returns the smallest source found that does too. */
Source *search(const Source *start, const Oracle *oracle, const SearchOptions *options);
