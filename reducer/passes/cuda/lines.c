/* Offers to delete each line, as the user wrote it, of a statement that has several: where macros
 * hide the structure, the layout still shows it. */
#include "reducer/passes/cuda/pass.h"

static bool is_balanced(const View *view, Span span)
{
    for (guint i = span.start; i < span.end; i++)
        if (view->syntax->partners[i] != SYNTAX_NONE && !span_has(span, view->syntax->partners[i]))
            return false;
    return true;
}

void propose_lines(const View *view, const Node *node)
{
    Span whole = node->child ? node->head : node->span;

    for (guint start = whole.start, end; start < whole.end; start = end) {
        for (end = start + 1; end < whole.end && !(view->tokens[end].flags & TOKEN_STARTS_LINE);)
            end++;
        if (end - start < span_length(whole) && is_balanced(view, (Span){start, end}))
            edits_delete(view->edits, (Span){start, end});
    }
}
