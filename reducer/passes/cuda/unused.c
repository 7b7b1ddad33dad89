/* Offers to delete what nothing uses. The sweep leaves it alone, since a front end can fail on code
 * that is never called. */
#include "reducer/passes/cuda/removal.h"

void propose_unused(const View *view, const Node *node)
{
    if (!view->tree->reach->is_dead[node->index] ||
        view->tokens[node->span.start].kind == TOKEN_FILE)
        return;

    Edit *edit = edits_add(view->edits);
    remove_node(view, edit, node);
    edit->odds = node_is_local(node) ? 0.7 : view->subject->code_matters ? 4 : 1;
}
