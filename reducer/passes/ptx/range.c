/* Offers to delete stretches of a function by halving, which takes few compiles however long the
 * function and however tangled its values. */
#include "reducer/ptx/rewrite.h"

enum { SHORTEST_RANGE = 6, MOST_FUNCTIONS_HALVED = 16 };

static void offer_range(const PtxTree *tree, Span body, Span range, EditList *edits)
{
    Edit *edit = edits_add(edits);

    edit->odds = MAX(1.5 * (1 - (double)span_length(range) / span_length(body)), 0.1);
    ptx_clear_range(edit, tree, range);
}

void propose_ptx_range(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    const PtxModule *module = tree->module;
    g_autoptr(GArray) outermost = ptx_outermost_functions(tree);

    /* While there are many, deleting whole ones is the quicker way. */
    if (outermost->len > MOST_FUNCTIONS_HALVED)
        return;
    for (guint i = 0; i < module->statements->len; i++) {
        if (!ptx_is_definition(module, i))
            continue;

        Span body = {i + 2, ptx_statement(module, i)->last};
        while (!span_is_empty(body) && ptx_statement(module, body.start)->kind == PTX_VARIABLE)
            body.start++;

        g_autoptr(GArray) parts = ptx_halvings(body, SHORTEST_RANGE);
        for (guint j = 0; j < parts->len; j++)
            offer_range(tree, body, g_array_index(parts, Span, j), edits);
    }
}
