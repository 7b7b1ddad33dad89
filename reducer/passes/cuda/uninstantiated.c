/* Names reach far more of a library than the program does. libclang knows which functions it really
 * reaches, so the others can lose their bodies in one guess, and the sweep takes what only those
 * bodies named. Their declarations stay, and with them the result of every overload resolution. */

#include "reducer/passes/cuda/queries.h"

/* A type can depend on these without any call that libclang shows. */
static bool may_shape_types(const View *view, const Node *function)
{
    return has(view, function->head, "constexpr consteval") ||
           (has(view, result_type(view, function), "auto decltype") &&
            !has(view, function->head, "->"));
}

/* libclang has no cursor for the calls that the compiler adds. */
static bool may_be_called_implicitly(const View *view, const Node *function)
{
    bool is_member = function->parent->kind == NODE_CLASS || !span_is_empty(function->qualifier);

    return node_is_kernel(view->syntax, function) || has(view, function->head, "virtual") ||
           (is_member && span_is_empty(result_type(view, function))) ||
           (is(view, function->name, "operator") &&
            is_any(view, function->name + 1, "= new delete"));
}

/* The edit for the outermost namespace around the function, so that a library in which the guess is
 * wrong does not spoil it for the others. */
static Edit *edit_for(const View *view, GHashTable *edits, const Node *function, bool is_bold)
{
    const Node *top = function;

    while (top->parent->parent)
        top = top->parent;

    const char *library =
        top->kind == NODE_NAMESPACE && name_of(view, top) ? view->tokens[top->name].text : "";
    guint64 key = hash_add(g_str_hash(library), is_bold);
    Edit *edit = g_hash_table_lookup(edits, &key);
    if (!edit) {
        edit = edits_add(view->edits);
        edit->key = key;
        edit->ignores_zones = edit->moves_code = true;
        edit->odds = is_bold ? 1 : 4;
        g_hash_table_insert(edits, &edit->key, edit);
    }
    return edit;
}

void propose_uninstantiated(const View *view, const Node *node)
{
    if (node->kind != NODE_ROOT || facts_are_empty(view->subject->facts))
        return;

    g_autoptr(GHashTable) edits = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *function = syntax_node(view->syntax, i);

        if (function->kind != NODE_FUNCTION || span_length(function->body) <= 2 ||
            node_is_local(function) || view->tokens[function->span.start].zone != ZONE_LIBRARY ||
            fact(view, FACT_USED, only(function->name)))
            continue;

        /* No device code is missing when host code is. */
        bool is_idle = view->subject->code_matters &&
                       !has(view, function->head, "__device__ __global__ constexpr");
        bool is_needed_at_most_to_link =
            !view->subject->code_matters && !has(view, function->head, "constexpr");
        if (may_be_called_implicitly(view, function) && !is_idle && !is_needed_at_most_to_link)
            continue;

        Edit *edit = edit_for(view, edits, function,
                              may_shape_types(view, function) ||
                                  may_be_called_implicitly(view, function) > is_idle);
        if (span_is_empty(function->qualifier) || !span_is_empty(function->arguments))
            edit_replace(edit, view->source, (Span){function->head.end, function->span.end}, ";");
        else
            edit_delete(edit, function->span);
    }
}
