/* Offers to delete kernels and uncalled functions, by halving. The sweep takes what only they
 * called. */
#include "reducer/hash.h"
#include "reducer/ptx/bisection.h"
#include "reducer/ptx/rewrite.h"

#define FEW_FUNCTIONS 7

static Edit *offer_part(const PtxModule *module, const GArray *functions, Part part,
                        EditList *edits)
{
    Edit *edit = edits_add(edits);
    Span all = part.is_kept ? (Span){0, functions->len} : part.span;

    edit->odds = part.odds;
    edit->is_guess = part.is_kept;
    for (guint i = all.start; i < all.end; i++)
        if (span_has(part.span, i) != part.is_kept)
            edit_delete(edit, ptx_extent(module, g_array_index(functions, guint, i)));
    return edit;
}

void propose_ptx_function(const Subject *subject, EditList *edits)
{
    const PtxTree *tree = subject->tree;
    g_autoptr(GArray) functions = ptx_outermost_functions(tree);
    g_autofree double *totals = g_new0(double, functions->len + 1);

    for (guint i = 0; i < functions->len; i++) {
        guint head = g_array_index(functions, guint, i);

        totals[i + 1] = totals[i] + tree->suspicion[ptx_statement(tree->module, head)->last] -
                        tree->suspicion[head];
    }

    g_autoptr(GArray) parts = bisection_parts((Span){0, functions->len}, totals, 1, true);
    for (guint i = 0; i < parts->len; i++) {
        Part part = g_array_index(parts, Part, i);
        Edit *edit = offer_part(tree->module, functions, part, edits);

        /* Any win moves the parts a little. Where several functions are needed, the large ones
         * would then all be tried again, so each keeps its name until half of the functions are
         * gone. */
        if (functions->len > FEW_FUNCTIONS &&
            (part.is_kept || 6 * span_length(part.span) > functions->len))
            edit->key = hash_add(hash_add(edit->pass, i), g_bit_storage(functions->len));
    }
    /* The last one is seldom spare. */
    for (guint i = 0; i < functions->len; i++)
        offer_part(tree->module, functions,
                   (Part){{i, i + 1}, false, functions->len > 1 ? 1 : 0.05}, edits);
}
