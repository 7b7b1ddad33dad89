/* Offers to delete the declarations, labels and empty scopes that never had a use. The sweep leaves
 * them alone, since one may be the cause. */
#include "reducer/ptx/rewrite.h"

static bool is_redundant_prototype(const PtxModule *module, guint index)
{
    if (ptx_statement(module, index)->kind != PTX_FUNCTION ||
        module->links[index].declared == PTX_NONE)
        return false;

    const PtxSymbol *function = ptx_symbol(module, module->links[index].declared);
    return function->statement != index &&
           (function->first_mention == PTX_NONE ||
            ptx_mention(module, function->first_mention)->statement > function->statement);
}

static bool is_unused(const PtxTree *tree, guint index)
{
    const PtxModule *module = tree->module;

    return is_redundant_prototype(module, index) ||
           (tree->idle.statements[index] && !ptx_is_definition(module, index) &&
            ptx_statement(module, index)->kind != PTX_INSTRUCTION);
}

/* One in a list with others, or a kernel's parameter. */
static bool is_unused_item(const PtxTree *tree, guint index)
{
    const PtxSymbol *symbol = ptx_symbol(tree->module, index);

    return tree->idle.symbols[index] && !tree->idle.statements[symbol->statement] &&
           !token_is(ptx_head(tree->module, symbol->statement), ".func");
}

void propose_ptx_unused(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    const PtxModule *module = tree->module;
    Edit *all = edits_add(edits);

    for (guint i = 0; i < module->statements->len; i++) {
        if (is_unused(tree, i)) {
            edit_delete(all, ptx_extent(module, i));
            edits_delete(edits, ptx_extent(module, i));
        }
    }
    for (guint i = 0; i < module->symbols->len; i++)
        if (is_unused_item(tree, i))
            ptx_delete_item(edits_add(edits), subject->source, ptx_symbol(module, i)->declarator);
}
