/* Which declarations the program needs, judged by names alone: one is needed when needed code
 * mentions its name. That keeps too much, but unlike the edges of an AST it misses almost nothing.
 */
#pragma once

#include "reducer/syntax.h"

typedef struct {
    guint8 *is_dead; /* for each node: it can go, with all that it holds */
    guint *wakes;    /* for each token: how many tokens were first reached through it */
} Reach;

/* Starts from the user's kernels, host functions and instantiations, and from the nodes whose
 * anchor is in `roots`, a set of token ids. */
Reach *reach_from(const Syntax *syntax, GHashTable *roots);

/* Starts from `roots` alone, so an entry point that nothing names is dead too. Nothing within a
 * function is dead but, unless `keeps_assertions`, the static_asserts that hold no suspect. */
Reach *reach_from_only(const Syntax *syntax, GHashTable *roots, bool keeps_assertions);

/* Starts as reach_from does, then adds to `roots` whatever else it takes to reach all the code in
 * `zones`. `is_dead` then marks what was added. */
Reach *reach_everything(const Syntax *syntax, guint zones, GHashTable *roots);

/* Returns the source without what is dead. */
Source *reach_remove_dead(const Reach *reach, const Syntax *syntax);

void reach_free(Reach *reach);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Reach, reach_free)

/* The id by which a node is known through edits within it. */
static inline void *node_anchor(const Syntax *syntax, const Node *node)
{
    return GUINT_TO_POINTER(
        syntax->tokens[node->name == SYNTAX_NONE ? node->span.start : node->name].id);
}
