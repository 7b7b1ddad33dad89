/* The last resort, for text that is not PTX: offers to delete a statement that could not be read,
 * and its tokens, or those of an instruction that lacks its semicolon and so runs into the next. */
#include "reducer/ptx/bisection.h"
#include "reducer/ptx/rewrite.h"

static bool runs_on(const Source *source, const PtxStatement *statement)
{
    Span operands = ptx_operands(source, statement);

    for (guint i = operands.start + 1; i < operands.end; i++)
        if (source->tokens[i].kind == TOKEN_NAME && source->tokens[i - 1].kind != TOKEN_PUNCTUATOR)
            return true;
    return false;
}

static void offer_parts(Span span, EditList *edits)
{
    g_autoptr(GArray) parts = halvings(span, 1);

    edits_delete(edits, span);
    for (guint i = 0; i < parts->len; i++)
        edits_delete(edits, g_array_index(parts, Span, i));
    for (guint i = span.start; i < span.end; i++)
        edits_delete(edits, (Span){i, i + 1});
}

void propose_ptx_token(const Subject *subject, EditList *edits)
{
    const PtxModule *module = ptx_module_of(subject);

    for (guint i = 0; i < module->statements->len; i++) {
        const PtxStatement *statement = ptx_statement(module, i);
        bool is_unknown =
            statement->kind == PTX_OTHER && !token_in(ptx_head(module, i), ".pragma .alias");

        if (is_unknown ||
            (statement->kind == PTX_INSTRUCTION && runs_on(module->source, statement)))
            offer_parts(statement->span, edits);
        else if (statement->kind == PTX_OPEN && statement->last == i)
            edits_delete(edits, statement->span);
    }
}
