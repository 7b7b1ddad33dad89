/* Offers to delete each statement, together with those that use what it declares. */
#include "reducer/passes/cuda/removal.h"

void propose_statements(const View *view, const Node *node)
{
    if (!node_is_local(node) || node->kind == NODE_LAMBDA || node->parent->kind == NODE_CLASS)
        return;
    /* The whole loop or branch goes instead. */
    if (node_is_controlled(node) && !is(view, node->span.start - 1, "else"))
        return;

    Edit *edit = edits_add(view->edits);
    remove_with_users(view, edit, node);
    if (edit->splices->len > 1)
        edit->odds = 0.5;
}
