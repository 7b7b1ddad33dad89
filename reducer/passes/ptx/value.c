/* Offers to cut a slice at each instruction, by giving its result some other way. A constant is
 * smallest, but ptxas may fold the cause away with it, so inputs are offered too. */
#include "reducer/ptx/rewrite.h"

static const struct {
    PtxStandIn value;
    guint size; /* of the instruction, in tokens */
    double odds;
} stand_ins[] = {{PTX_ZERO, 6, 1}, {PTX_LOADED, 9, 0.9}, {PTX_VOLATILE, 6, 0.8}, {PTX_ONE, 6, 0.2}};

void propose_ptx_value(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    const PtxModule *module = tree->module;

    for (guint i = 0; i < module->statements->len; i++) {
        guint length = span_length(ptx_statement(module, i)->span);

        if (tree->readers[i] == 0)
            continue;
        for (guint j = 0; j < G_N_ELEMENTS(stand_ins); j++) {
            if (tree->slices[i] <= stand_ins[j].size)
                continue;

            Edit *edit = edits_add(edits);
            edit->odds = stand_ins[j].odds;
            edit->orphans = tree->slices[i] - length;
            ptx_stand_in(edit, module, i, stand_ins[j].value);
        }
    }
}
