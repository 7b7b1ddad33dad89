/* Offers to drop the braces of each scope within a function. If two names then clash, the sweep
 * refuses. */
#include "reducer/ptx/rewrite.h"

void propose_ptx_scope(const Subject *subject, EditList *edits)
{
    const PtxModule *module = ptx_module_of(subject);

    for (guint i = 0; i < module->statements->len; i++) {
        const PtxStatement *brace = ptx_statement(module, i);

        if (brace->kind == PTX_OPEN && brace->scope != PTX_NONE && brace->last > i)
            edits_keep_only(edits, ptx_extent(module, i), span_inside(ptx_extent(module, i)));
    }
}
