/* Offers to drop the optional parts of an instruction: its guard, hints, and address offsets. */
#include "reducer/ptx/rewrite.h"

static const char hints[] = ".uni .ftz .sat .nc .volatile .weak .ca .cg .cs .lu .cv .wb .wt .relu "
                            ".NaN .xorsign .L1::evict_normal .L1::evict_first .L1::evict_last "
                            ".L1::evict_unchanged .L1::no_allocate .L2::64B .L2::128B .L2::256B";
static const char orderings[] = ".relaxed .acquire .release .acq_rel";
static const char scopes[] = ".cta .cluster .gpu .sys";

static bool is_optional(const PtxModule *module, guint index, const Token *modifier)
{
    if (token_in(modifier, ".rn .rz .rm .rp"))
        return ptx_is(module, index, "add sub mul");
    /* .nc needs its .global, and must go first. */
    if (token_is(modifier, ".global"))
        return ptx_is(module, index, "ld st atom red") && !token_is(modifier + 1, ".nc");
    return token_in(modifier, hints);
}

/* A load or store has both of these or neither. */
static void offer_weak_order(const Source *source, Span modifiers, EditList *edits)
{
    guint ordering = ptx_find(source, modifiers, orderings);
    guint scope = ptx_find(source, modifiers, scopes);
    Edit *edit = edits_add(edits);

    edit->odds = 0.7;
    if (ordering != PTX_NONE)
        edit_delete(edit, (Span){ordering, ordering + 1});
    if (scope != PTX_NONE)
        edit_delete(edit, (Span){scope, scope + 1});
}

static void offer_offsets(const Source *source, Span operands, EditList *edits)
{
    for (guint i = operands.start; i < operands.end; i++) {
        if (!token_is(&source->tokens[i], "+"))
            continue;

        guint number = i + 1 + token_is(&source->tokens[i + 1], "-");
        if (source->tokens[number].kind == TOKEN_NUMBER)
            edits_delete(edits, (Span){i, number + 1});
    }
}

void propose_ptx_modifier(const Subject *subject, EditList *edits)
{
    const PtxModule *module = ptx_module_of(subject);
    const Source *source = subject->source;

    for (guint i = 0; i < module->statements->len; i++) {
        const PtxStatement *instruction = ptx_statement(module, i);

        if (instruction->kind != PTX_INSTRUCTION)
            continue;

        Span modifiers = ptx_modifiers(source, instruction);
        if (ptx_is_guarded(instruction) && !ptx_is(module, i, "bra brx"))
            edits_delete(edits, (Span){instruction->span.start, instruction->head});
        for (guint j = modifiers.start; j < modifiers.end; j++)
            if (is_optional(module, i, &source->tokens[j]))
                edits_delete(edits, (Span){j, j + 1});
        if (ptx_is(module, i, "ld st atom red"))
            offer_weak_order(source, modifiers, edits);
        offer_offsets(source, ptx_operands(source, instruction), edits);
    }
}
