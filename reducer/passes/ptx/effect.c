/* Offers to delete each instruction whose result nothing reads: stores, barriers, calls, dead code.
 * The sweep takes its backward slice along. The cause may lie in that slice and need no reader, so
 * the gentler offer keeps the slice. */
#include "reducer/ptx/rewrite.h"

enum { LONGEST_CALL_SCOPE = 200 };

static void offer_gently(const PtxTree *tree, guint index, EditList *edits)
{
    const PtxModule *module = tree->module;
    Span mentions = module->links[index].mentions;
    Edit *edit = edits_delete(edits, ptx_statement(module, index)->span);

    edit->odds = 0.1;
    edit->moves_code = true;
    for (guint i = mentions.start; i < mentions.end; i++) {
        guint origin = ptx_mention(module, i)->origin;

        if (origin < PTX_SEVERAL && origin != index && tree->readers[origin] == 1)
            ptx_pin(edit, module, origin);
    }
}

/* Compilers put each call in a scope with the code that passes its arguments and results. */
static void offer_call(const PtxTree *tree, guint index, EditList *edits)
{
    guint open = ptx_statement(tree->module, index)->scope;

    if (open == PTX_NONE)
        return;

    const PtxStatement *brace = ptx_statement(tree->module, open);
    if (brace->scope != PTX_NONE && brace->last > index &&
        brace->last - open < LONGEST_CALL_SCOPE) {
        Edit *edit = edits_add(edits);

        ptx_clear_range(edit, tree, (Span){index, brace->last});
        edit->orphans = tree->slices[index];
    }
}

void propose_ptx_effect(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    const PtxModule *module = tree->module;

    for (guint i = 0; i < module->statements->len; i++) {
        const PtxStatement *statement = ptx_statement(module, i);

        if (statement->kind != PTX_INSTRUCTION || ptx_is(module, i, "bra brx"))
            continue;
        if (tree->readers[i] == 0) {
            Edit *edit = edits_delete(edits, statement->span);

            edit->orphans = tree->slices[i] - span_length(statement->span);
            edit->odds = ptx_slice_odds(tree, i);
            offer_gently(tree, i, edits);
        } else if (ptx_is(module, i, "call")) {
            offer_call(tree, i, edits);
        } else if (tree->last_readers[i] == PTX_NONE || ptx_is_guarded(statement)) {
            /* One write of several. If a read is then left without any, the sweep refuses. */
            edits_delete(edits, statement->span)->odds = 0.7;
        }
    }
}
