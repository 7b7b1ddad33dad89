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

static Edit *drop_bodies(const View *view, bool is_bold)
{
    Edit *edit = edits_add(view->edits);

    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *node = syntax_node(view->syntax, i);
        Span rest = {node->head.end, node->span.end};

        if (node->kind != NODE_FUNCTION || span_length(node->body) <= 2 || node_is_local(node) ||
            view->tokens[node->span.start].zone != ZONE_LIBRARY ||
            fact(view, FACT_USED, only(node->name)))
            continue;
        /* No device code is missing when host code is. */
        if (view->subject->code_matters && !has(view, node->head, "__device__ __global__ constexpr")
                ? may_shape_types(view, node) && !is_bold
                : may_be_called_implicitly(view, node) || (may_shape_types(view, node) && !is_bold))
            continue;
        if (span_is_empty(node->qualifier) || !span_is_empty(node->arguments))
            edit_replace(edit, view->source, rest, ";");
        else
            edit_delete(edit, node->span);
    }
    edit->is_guess = edit->ignores_zones = true;
    return edit;
}

void propose_uninstantiated(const View *view, const Node *node)
{
    if (node->kind != NODE_ROOT || facts_are_empty(view->subject->facts))
        return;
    drop_bodies(view, true);
    drop_bodies(view, false);
}
