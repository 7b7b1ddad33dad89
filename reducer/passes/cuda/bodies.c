/* Offers to empty each function, lambda and class. The signature stays, so callers still compile.
 */
#include "reducer/passes/cuda/queries.h"

static void empty_function(const View *view, const Node *function)
{
    Span type = result_type(view, function);
    bool is_deduced = function->kind == NODE_LAMBDA || has(view, type, "auto decltype");
    bool is_main = function->name != SYNTAX_NONE && is(view, function->name, "main");

    if (!returns_value(view, function) || is_main)
        edits_delete(view->edits, span_inside(function->body));
    else if (is_deduced && !has(view, function->head, "->"))
        edits_replace(view->edits, span_inside(function->body), "return 0;")->odds = 0.3;
    else if (!has(view, type, "& &&"))
        edits_replace(view->edits, span_inside(function->body), "return {};");
}

void propose_bodies(const View *view, const Node *node)
{
    if (node->kind == NODE_FUNCTION && !span_is_empty(node->bases))
        edits_delete(view->edits, node->bases);
    if (!node->child)
        return;
    if (node->kind == NODE_FUNCTION || node->kind == NODE_LAMBDA)
        empty_function(view, node);
    else if (node->kind == NODE_CLASS && node->child->next)
        edits_delete(view->edits, span_inside(node->body))->odds = 0.2;
}
