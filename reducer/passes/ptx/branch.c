/* Offers to decide each branch for good. The sweep takes its condition, and the blocks that can no
 * longer be reached. */
#include "reducer/ptx/rewrite.h"

static void offer_always_taken(const PtxTree *tree, guint index, guint target, EditList *edits)
{
    const PtxStatement *branch = ptx_statement(tree->module, index);
    Edit *edit = edits_delete(edits, (Span){branch->span.start, branch->head});

    edit->odds = 0.6;
    edit->orphans = ptx_statement(tree->module, target)->span.start - branch->span.end;
}

void propose_ptx_branch(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    const PtxModule *module = tree->module;

    for (guint i = 0; i < module->statements->len; i++) {
        const PtxStatement *branch = ptx_statement(module, i);

        if (!ptx_is(module, i, "bra brx"))
            continue;

        guint target = ptx_branch_target(module, i);
        Edit *never = edits_delete(edits, branch->span);
        never->orphans = tree->slices[i] - span_length(branch->span);
        never->odds = target == i + 1 ? 1.5 : 1;
        /* Backward, it would make a loop endless. */
        if (ptx_is_guarded(branch) && target != PTX_NONE && target > i + 1)
            offer_always_taken(tree, i, target, edits);
    }
}
