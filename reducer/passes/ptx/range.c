/* Offers to delete stretches of a function by halving, which takes few compiles however long the
 * function and however tangled its values. */
#include "reducer/ptx/bisection.h"
#include "reducer/ptx/rewrite.h"

enum { SHORTEST_RANGE = 12, LONG_FUNCTION = 400, MOST_FUNCTIONS_HALVED = 16 };

static void offer_part(const PtxTree *tree, Span body, Part part, EditList *edits)
{
    Edit *edit = edits_add(edits);

    edit->odds = part.odds;
    edit->is_guess = part.is_kept;
    if (part.is_kept) {
        ptx_clear_range(edit, tree, (Span){body.start, part.span.start});
        ptx_clear_range(edit, tree, (Span){part.span.end, body.end});
    } else {
        ptx_clear_range(edit, tree, part.span);
    }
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

        g_autoptr(GArray) parts = bisection_parts(body, tree->suspicion, SHORTEST_RANGE,
                                                  span_length(body) > LONG_FUNCTION);
        for (guint j = 0; j < parts->len; j++)
            offer_part(tree, body, g_array_index(parts, Part, j), edits);
    }
}
