/* Makes a piece of each function, scope and statement of a PTX file. */
#include "triage/outline.h"

#include "reducer/ptx/statements.h"

GQuark ptx_name_stem(const Token *token)
{
    size_t length = strlen(token->text);

    if (!token->name || token->text[0] != '%')
        return token->name;
    while (g_ascii_isdigit(token->text[length - 1]))
        length--;

    g_autofree char *stem = g_strndup(token->text, length);
    return g_quark_from_string(stem);
}

static void declare_names(Piece *piece, const Source *source, const PtxStatement *statement)
{
    guint end = MIN(ptx_find(source, statement->span, "= :"), statement->span.end);

    if (statement->kind == PTX_FUNCTION) {
        guint name = ptx_signature(source, statement).name;

        piece_declare(piece, name == PTX_NONE ? 0 : ptx_name_stem(&source->tokens[name]));
    } else if (statement->kind == PTX_VARIABLE || statement->kind == PTX_LABEL ||
               statement->kind == PTX_TABLE) {
        for (guint i = statement->span.start; i < end; i++)
            piece_declare(piece, ptx_name_stem(&source->tokens[i]));
    }
}

static bool is_bound(const Source *source, const PtxStatement *statement)
{
    return statement->kind == PTX_HEADER || statement->kind == PTX_FILE ||
           (statement->kind == PTX_INSTRUCTION && !ptx_is_guarded(statement) &&
            token_is(&source->tokens[statement->head], "ret"));
}

void outline_read_ptx(Outline *outline, const UserFile *file)
{
    g_autoptr(GArray) statements = ptx_statements(file->source);
    Piece *around = NULL;

    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);
        Span span = {statement->span.start,
                     g_array_index(statements, PtxStatement, statement->last).span.end};

        while (around && around->span.end <= span.start)
            around = around->parent;
        /* The braces of a body belong to the piece that its head began. */
        if (statement->kind == PTX_CLOSE ||
            (statement->kind == PTX_OPEN && around && around->span.end == span.end))
            continue;

        Piece *piece = outline_add(outline, file, span, around);
        piece->is_function = statement->kind == PTX_FUNCTION;
        piece->is_scope = true;
        piece->is_bound = is_bound(file->source, statement);
        declare_names(piece, file->source, statement);
        if (statement->last != i)
            around = piece;
    }
}
