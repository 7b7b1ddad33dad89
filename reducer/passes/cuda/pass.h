/* A CUDA pass is called for each node that may be edited, the root included, and proposes edits. */
#pragma once

#include "reducer/cuda/keywords.h"
#include "reducer/cuda/tree.h"
#include "reducer/hash.h"

typedef struct {
    const Subject *subject;
    const CudaTree *tree;
    const Syntax *syntax;
    const Source *source;
    const Token *tokens;
    EditList *edits;
} View;

#define PASS(function, ...) void propose_##function(const View *view, const Node *node);
#include "reducer/passes/cuda/passes.def"
#undef PASS

static inline bool is(const View *view, guint index, const char *text)
{
    return token_is(view->tokens + (int)index, text);
}

static inline bool is_any(const View *view, guint index, const char *words)
{
    return token_in(view->tokens + (int)index, words);
}

static inline bool has(const View *view, Span span, const char *words)
{
    return syntax_find(view->syntax, span, words) != SYNTAX_NONE;
}

static inline Span only(guint index)
{
    return (Span){index, index + 1};
}

static inline Span span_at(const GArray *spans, guint index)
{
    return g_array_index(spans, Span, index);
}

static inline guint index_at(const GArray *indexes, guint index)
{
    return g_array_index(indexes, guint, index);
}

static inline const Declarator *declarator_at(const GArray *declarators, guint index)
{
    return &g_array_index(declarators, Declarator, index);
}

static inline const char *nth_fact(const View *view, FactKind kind, Span span, guint which)
{
    return facts_get(view->subject->facts, kind, view->source, span, which);
}

static inline const char *fact(const View *view, FactKind kind, Span span)
{
    return nth_fact(view, kind, span, 0);
}

static inline bool is_editable(const View *view, guint index)
{
    return view->subject->zones >> view->tokens[index].zone & 1;
}

/* Starts an edit that is known by the token it is about, and not by its splices, which change with
 * every edit to the uses. */
static inline Edit *edit_about(const View *view, guint index, guint64 variant)
{
    Edit *edit = edits_add(view->edits);

    edit->key = hash_add(hash_add(view->tokens[index].id, edit->pass), variant);
    return edit;
}
