/* Offers to drop an item of a bracketed list, or all that a pair of brackets holds. It needs no
 * understanding of the code, so it also serves where the parser has none. */
#include "reducer/passes/cuda/removal.h"

/* Of a template's arguments. */
static bool may_do_with_fewer(const View *view, guint name)
{
    const GPtrArray *namesakes = tree_declarations(view->tree, view->tokens[(int)name].name);

    for (guint i = 0; i < namesakes->len; i++) {
        const Node *template = namesakes->pdata[i];

        if (template->kind == NODE_FUNCTION ||
            has(view, span_inside(template_list(view, template)), "= ..."))
            return true;
    }
    return namesakes->len == 0 || !view->tokens[(int)name].name;
}

static double odds_of_list(const View *view, guint open)
{
    const Node *node = syntax_node_at(view->syntax, open);

    if (node->kind == NODE_ENUM)
        return 4;
    if (node->kind == NODE_LAMBDA && open == node->span.start)
        return 2;
    /* Other passes edit these with their counterparts. */
    if (open == node->body.start || open == node->parentheses.start || node->kind == NODE_ASM ||
        span_has(node->templates, open) || is(view, open, "[") || is(view, open, "<<<"))
        return 0;
    if (is(view, open, "{"))
        return 1;
    /* A call that libclang resolves needs its arguments, and so does a known template. */
    if (is(view, open, "<"))
        return may_do_with_fewer(view, open - 1) ? 0.1 : 0;
    return facts_are_empty(view->subject->facts) ? 0.1 : 0;
}

void propose_lists(const View *view, const Node *node)
{
    for (guint i = 0; node->kind == NODE_ROOT && i < view->source->count; i++) {
        Span group = {i, syntax_skip(view->syntax, i)};
        double odds = span_length(group) > 2 && is_editable(view, i) ? odds_of_list(view, i) : 0;

        if (odds == 0 || is_any(view, i - 1, WORDS_ATTRIBUTE " " WORDS_CAST))
            continue;

        g_autoptr(GArray) items = syntax_split(view->syntax, span_inside(group), ",");
        edits_delete(view->edits, span_inside(group))->odds = odds / 2;
        for (guint j = 0; j < items->len && items->len > 1; j++) {
            Edit *edit = edits_add(view->edits);

            remove_item(view, edit, span_at(items, j));
            edit->odds = odds;
        }
    }
}
