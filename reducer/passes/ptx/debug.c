/* Offers to strip debug information: all at once, and piece by piece where it is the cause. */
#include "reducer/ptx/bisection.h"
#include "reducer/ptx/rewrite.h"

/* ptxas refuses `.target sm_80, debug` without sections. */
static void delete_debug_target(Edit *edit, const PtxModule *module, guint statement)
{
    guint word = ptx_find(module->source, ptx_statement(module, statement)->span, "debug");

    if (word != PTX_NONE)
        ptx_delete_item(edit, module->source, (Span){word, word + 1});
}

static void offer_everything(const PtxModule *module, EditList *edits)
{
    Edit *edit = edits_add(edits);

    edit->is_guess = true;
    for (guint i = 0; i < module->statements->len; i++) {
        PtxKind kind = ptx_statement(module, i)->kind;

        if (kind == PTX_LOC || kind == PTX_FILE || kind == PTX_SECTION)
            edit_delete(edit, ptx_extent(module, i));
        else if (kind == PTX_HEADER)
            delete_debug_target(edit, module, i);
    }
}

static void offer_section(const PtxModule *module, guint section, EditList *edits)
{
    Span lines = {section + 2, ptx_statement(module, section)->last};

    edits_delete(edits, ptx_extent(module, section))->odds = 0.5;
    if (span_is_empty(lines))
        return;

    g_autoptr(GArray) parts = halvings(lines, 1);
    g_array_prepend_val(parts, lines);
    for (guint i = 0; i < parts->len; i++) {
        Span part = g_array_index(parts, Span, i);

        edits_delete(edits, (Span){ptx_statement(module, part.start)->span.start,
                                   ptx_statement(module, part.end)->span.start})
            ->odds = 0.4;
    }
}

void propose_ptx_debug(const Subject *subject, EditList *edits)
{
    const PtxModule *module = ptx_module_of(subject);

    offer_everything(module, edits);
    for (guint i = 0; i < module->statements->len; i++) {
        const PtxStatement *statement = ptx_statement(module, i);

        if (statement->kind == PTX_SECTION)
            offer_section(module, i, edits);
        else if (statement->kind == PTX_LOC && subject->source->count < PTX_SMALL)
            edits_delete(edits, statement->span)->odds = 0.5;
    }
}
