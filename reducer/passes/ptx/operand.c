/* Offers to cut a slice at one operand, which becomes zero, or the first register of its type that
 * the function writes. */
#include "reducer/ptx/rewrite.h"

static const char *type_of(const PtxModule *module, const PtxSymbol *symbol)
{
    return module->source->tokens[symbol->type.end - 1].text;
}

static void offer_operand(const PtxTree *tree, const PtxMention *read, const PtxMention *first,
                          EditList *edits)
{
    const PtxModule *module = tree->module;
    Span operand = {read->token, read->token + 1};
    const char *zero = ptx_zero_for(module, read);
    guint readers = tree->readers[read->origin];
    guint orphans = tree->slices[read->origin] / readers;

    /* Otherwise nothing would go. */
    if (readers > 1)
        return;
    if (zero)
        edits_replace(edits, operand, zero)->orphans = orphans;
    if (first && first->symbol != read->symbol && first->statement < read->statement)
        edits_replace(edits, operand, module->source->tokens[first->token].text)->orphans = orphans;
}

void propose_ptx_operand(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    const PtxModule *module = tree->module;
    g_autoptr(GHashTable) first_writes = g_hash_table_new(NULL, NULL); /* by type */

    for (guint i = 0; i < module->mentions->len; i++) {
        PtxMention *mention = ptx_mention(module, i);
        const PtxSymbol *symbol = ptx_symbol(module, mention->symbol);

        if (!symbol->is_register || !symbol->bits)
            continue;

        const PtxMention *first = g_hash_table_lookup(first_writes, type_of(module, symbol));
        if (first && ptx_statement(module, first->statement)->function !=
                         ptx_statement(module, mention->statement)->function)
            first = NULL;
        if (mention->access == PTX_READS && mention->origin < PTX_SEVERAL)
            offer_operand(tree, mention, first, edits);
        else if (mention->access & PTX_WRITES && !first)
            g_hash_table_insert(first_writes, (char *)type_of(module, symbol), mention);
    }
}
