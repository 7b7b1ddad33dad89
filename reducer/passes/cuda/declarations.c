/* Offers to delete each declaration outside functions, together with what could not compile without
 * it. */
#include "reducer/passes/cuda/removal.h"

void propose_declarations(const View *view, const Node *node)
{
    if (!node->parent || node->kind == NODE_LAMBDA ||
        (node->kind == NODE_NAMESPACE && node->child) ||
        (node_is_local(node) && node->parent->kind != NODE_CLASS))
        return;

    Edit *edit = edits_add(view->edits);
    bool is_prototype = node->kind == NODE_FUNCTION && span_is_empty(node->body);
    bool is_root = node_is_kernel(view->syntax, node) || node->name == SYNTAX_NONE;
    bool is_field = node->kind == NODE_VARIABLE && node->parent->kind == NODE_CLASS;

    remove_with_users(view, edit, node);
    /* Deleting the users alone does as much, since the sweep then takes this. */
    if (edit->splices->len > 1 && !is_root)
        edit->odds = is_field ? 0.7 : 0.25;
    if (edit->splices->len > 1 &&
        (is_prototype || (node->kind == NODE_CLASS && span_is_empty(node->body))))
        edits_delete(view->edits, node->span)->odds = 0.3;
}
