/* A cheap stand-in for a compile of the user's files: each preprocessed text is cut down to the
 * declarations that the failure needs, and what those reach, before a compiler reads it. */
#pragma once

#include "triage/workspace.h"

/* What an excerpt starts from, the least first. */
typedef enum {
    EXCERPT_NEEDED, /* the declarations that hold the lines which the reduction kept */
    EXCERPT_INPUTS, /* and all of the command's inputs */
    EXCERPT_WHOLE,  /* nothing is cut */
} ExcerptSize;

typedef struct {
    const Workspace *workspace;
    ExcerptSize size;
    /* The declarations to start from, as "file:name", since a rewrite moves lines. */
    GHashTable *roots;
} Excerpt;

/* Finds the roots anew in the unchanged files, and judges those. No other thread may use the
 * excerpt.
 */
Verdict excerpt_begin(Excerpt *excerpt, const Invocation *invocation, Budget *budget);

Verdict excerpt_judge(const Excerpt *excerpt, const Program *program, Budget *budget);

/* All that cicc writes for it; empty unless cicc compiles it. */
char *excerpt_ptx(const Excerpt *excerpt, const Program *program, Budget *budget);

void excerpt_clear(Excerpt *excerpt);
