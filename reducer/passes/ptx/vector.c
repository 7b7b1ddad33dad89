/* Offers to narrow a vector load or store to one of its elements. */
#include "reducer/ptx/rewrite.h"

static void offer_elements(const PtxModule *module, guint index, guint width, EditList *edits)
{
    const Source *source = module->source;
    bool is_store = ptx_is(module, index, "st");
    Span vector = ptx_item(source, ptx_operands(source, ptx_statement(module, index)), is_store);

    if (!token_is(&source->tokens[vector.start], "{"))
        return;
    /* If another element of a load is read, the sweep refuses. */
    for (Span elements = span_inside(vector); !span_is_empty(elements);) {
        Edit *edit = edits_keep_only(edits, vector, ptx_take_item(source, &elements));

        edit_delete(edit, (Span){width, width + 1});
    }
}

void propose_ptx_vector(const Subject *subject, EditList *edits)
{
    const PtxModule *module = ptx_module_of(subject);

    for (guint i = 0; i < module->statements->len; i++) {
        if (!ptx_is(module, i, "ld ldu st"))
            continue;

        Span modifiers = ptx_modifiers(module->source, ptx_statement(module, i));
        guint width = ptx_find(module->source, modifiers, ".v2 .v4 .v8");
        if (width != PTX_NONE)
            offer_elements(module, i, width, edits);
    }
}
