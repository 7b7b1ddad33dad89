/* Offers to cut a slice at each instruction, by giving its result some other way. A constant is
 * smallest, but ptxas may fold the cause away with it, so inputs are offered too. */
#include "reducer/ptx/rewrite.h"

enum { LOAD_SIZE = 9 };

static bool is_constant(const PtxModule *module, guint index)
{
    Span operands = ptx_operands(module->source, ptx_statement(module, index));

    return ptx_is(module, index, "mov") && span_length(operands) == 3 &&
           module->source->tokens[operands.end - 1].kind == TOKEN_NUMBER;
}

static bool offer_value(const PtxTree *tree, guint index, PtxStandIn value, double odds,
                        EditList *edits)
{
    Edit *edit = edits_add(edits);

    edit->odds = odds * ptx_slice_odds(tree, index);
    edit->orphans = tree->slices[index] - span_length(ptx_statement(tree->module, index)->span);
    return ptx_stand_in(edit, tree->module, index, value);
}

void propose_ptx_value(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;

    for (guint i = 0; i < tree->module->statements->len; i++) {
        const PtxMention *write = ptx_destination(tree->module, i);

        if (tree->readers[i] == 0 || is_constant(tree->module, i))
            continue;
        offer_value(tree, i, PTX_ZERO, 1, edits);
        if (write && ptx_symbol(tree->module, write->symbol)->bits == 1) {
            offer_value(tree, i, PTX_ONE, 1, edits);
        } else if (tree->slices[i] > LOAD_SIZE) {
            /* ptxas knows that a parameter is the same in all threads and at each load. */
            bool can_load = offer_value(tree, i, PTX_LOADED, 1, edits);

            offer_value(tree, i, PTX_VOLATILE, can_load ? 0.3 : 1, edits);
        }
    }
}
