/* Offers to delete kernels and uncalled functions: by halves, and one by one when few are left.
 * The sweep takes what only they called. */
#include "reducer/ptx/rewrite.h"

static void offer_group(const PtxModule *module, const GArray *functions, Span group,
                        EditList *edits)
{
    Edit *edit = edits_add(edits);

    /* Most likely one of them holds the cause. */
    edit->odds = MAX(1.5 * (1 - (double)span_length(group) / functions->len), 0.1);
    for (guint i = group.start; i < group.end; i++)
        edit_delete(edit, ptx_extent(module, g_array_index(functions, guint, i)));
}

void propose_ptx_function(const Subject *subject, EditList *edits)
{
    const PtxModule *module = ptx_module_of(subject);
    g_autoptr(GArray) functions = ptx_outermost_functions(subject->tree);
    g_autoptr(GArray) groups = ptx_halvings((Span){0, functions->len}, 2);

    for (guint i = 0; i < groups->len; i++)
        offer_group(module, functions, g_array_index(groups, Span, i), edits);
    for (guint i = 0; i < functions->len; i++)
        offer_group(module, functions, (Span){i, i + 1}, edits);
}
