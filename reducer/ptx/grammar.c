/* What the search needs to know of PTX. */
#include "reducer/grammar.h"
#include "reducer/ptx/statements.h"

static void propose_statements(const Subject *subject, EditList *edits)
{
    const GArray *statements = subject->tree;

    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);
        guint end = g_array_index(statements, PtxStatement, statement->last).span.end;

        if (statement->kind != PTX_CLOSE)
            edits_delete(edits, (Span){statement->span.start, end});
    }
}

static const Pass passes[] = {{"ptx-statement", propose_statements, 0.5, 0, "delete a statement"}};

static void *parse(const Source *source)
{
    return ptx_statements(source);
}

static void free_tree(void *tree)
{
    g_array_unref(tree);
}

static Source *sweep(const Subject *base G_GNUC_UNUSED, const Source *edited)
{
    return source_ref(edited);
}

const Grammar ptx_grammar = {passes, G_N_ELEMENTS(passes), parse, free_tree, sweep, token_size};
