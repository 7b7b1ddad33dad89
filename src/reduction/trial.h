/* The oracle: how candidates of one route are compiled and judged. */
#pragma once

#include "reducer/print.h"
#include "reduction/context.h"
#include "reduction/libraries.h"
#include "reduction/shortcut.h"
#include "reduction/validity.h"

typedef struct {
    Context *context;
    /* The command under which a candidate, printed for people, is a reproducer. */
    const Invocation *plain;
    const char *name;
    Shortcut
        *shortcut; /* NULL: candidates are compiled by `plain`, or tested by the user's script */
    bool is_main;  /* its candidates become `repro` */
    bool start_is_kept; /* what trial_begin is given is `repro` already */
    /* While set, a reproducer has #includes in place of the library's tokens. */
    const Libraries *libraries;
    /* The rest is filled in by the functions below. */
    GHashTable *construct; /* see diagnosed_construct */
    Validity *validity;    /* may be NULL */
    bool is_strict;        /* see trial_try_strictness */
    SearchMemory *memory;
    Source *start;
    GHashTable *evidence; /* see culprits_note_evidence */
    Source *unsaved;
    gint64 next_save;
    gint tokens;
    gint usual_ms;             /* the CPU time that the failing step last took to fail */
    gint spent_ms, allowed_ms; /* the same for all steps and candidates; 0 allows any */
} Trial;

/* Compiles a source once, with none of the further conditions that candidates must meet. */
Outcome *trial_compile(Trial *trial, const Source *source, char **ptx);

/* Compiles until it fails the wanted way, as often as a flaky failure needs. Returns the last
 * outcome, and its verdict. */
Outcome *trial_reproduce(Trial *trial, const Source *source, Verdict *verdict, char **ptx);

/* The best source of the run that is resumed, which came from `start`; or NULL. */
Source *trial_resumed_source(Trial *trial, const Source *start);

/* Fixes what candidates must keep of `start`, which gave `outcome`. Returns `start` with the
 * diagnosed line marked as suspect. NULL when it does not pass --control. */
Source *trial_begin(Trial *trial, const Source *start, const Outcome *outcome, GError **error);

/* `options` says what to search; its grammar and the like are filled in, and its jobs if 0. */
Source *trial_search(Trial *trial, const Source *start, SearchOptions options);

/* The same, but the result replaces `*source`. */
void trial_advance(Trial *trial, Source **source, SearchOptions options);

/* See Subject.code_matters. */
bool trial_code_matters(const Trial *trial);

/* For a caller that makes its own candidates. Any thread may judge; one at a time may accept. */
Verdict trial_judge(Trial *trial, const Source *candidate, const gint *cancel);
void trial_accept(Trial *trial, const Source *best);

/* Lists the culprits of `reduced`, the result of the last search, unless that was cut short. */
void trial_name_culprits(Trial *trial, const Source *reduced);

/* Gives every edit a last chance, for so much of the compilers' CPU time. */
void trial_review(Trial *trial, Source **source, guint zones, double cpu_seconds);

/* See validity_tighten. */
bool trial_tighten(const Trial *trial, const Source *so_far);

/* A compiler forgives much in a system header, which a library is not in the reproducer. If
 * `so_far` can do without that, so must all later candidates. */
void trial_try_strictness(Trial *trial, const Source *so_far);

/* The source as a reproducer, not yet verified. */
Reproducer *trial_reproducer(const Trial *trial, const Source *source);

void trial_clear(Trial *trial);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Trial, trial_clear)
