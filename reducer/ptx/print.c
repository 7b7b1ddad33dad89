/* Prints PTX with a statement on each line, so that ptxas's line numbers name statements. */
#include "reducer/print.h"
#include "reducer/ptx/statements.h"

enum { DEEPEST_INDENT = 8, LONGEST_ONE_LINE_PARAMETERS = 8 };

static bool is_word(const Token *token)
{
    return token->kind != TOKEN_PUNCTUATOR;
}

static bool needs_space(const Source *source, const PtxStatement *statement, guint index)
{
    const Token *token = &source->tokens[index], *before = token - 1;

    if (token_in(before, ", = % /") || token_is(token, "=") ||
        (before->kind == TOKEN_KEYWORD && token_is(token, ":")))
        return true;
    if (statement->kind == PTX_INSTRUCTION) {
        if (token->kind == TOKEN_KEYWORD)
            return before->kind == TOKEN_NUMBER;
        if ((index == statement->head + 1 || before->kind == TOKEN_KEYWORD) &&
            token_in(token, "[ { ( - !"))
            return true;
    }
    if (token_is(token, "("))
        return token_in(before, ".func .callprototype");
    return is_word(token) && (is_word(before) || token_in(before, ") : ;"));
}

static void print_tokens(Page *page, const PtxStatement *statement, Span span)
{
    for (guint i = span.start; i < span.end; i++) {
        if (i > statement->span.start && !g_ascii_isspace(page->text->str[page->text->len - 1]) &&
            needs_space(page->source, statement, i))
            page_fill(page, " ");
        page_write(page, i, page->source->tokens[i].text);
    }
}

static void print_head(Page *page, const PtxStatement *function)
{
    PtxSignature signature = ptx_signature(page->source, function);
    Span list = signature.parameters, rest = {signature.directives.start, function->span.end};

    if (span_length(list) > LONGEST_ONE_LINE_PARAMETERS) {
        print_tokens(page, function, (Span){function->span.start, list.start});
        while (!span_is_empty(list)) {
            guint start = ptx_take_item(page->source, &list).start;

            page_fill(page, "\n    ");
            print_tokens(page, function, (Span){start, list.start});
        }
        print_tokens(page, function, (Span){list.end, rest.start});
    } else {
        print_tokens(page, function, (Span){function->span.start, rest.start});
    }
    if (!span_is_empty(rest) && !token_is(&page->source->tokens[rest.start], ";"))
        page_fill(page, "\n");
    print_tokens(page, function, rest);
}

static bool starts_paragraph(const PtxStatement *statement)
{
    const PtxStatement *before = statement - 1;

    if (statement->scope != PTX_NONE || statement->kind == PTX_OPEN)
        return false;
    return statement->kind == PTX_FUNCTION || statement->kind != before->kind;
}

void print_ptx(Page *page)
{
    g_autoptr(GArray) statements = ptx_statements(page->source);
    guint depth = 0;

    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);

        if (i > 0 && starts_paragraph(statement))
            page_fill(page, "\n");
        depth -= statement->kind == PTX_CLOSE;
        for (guint level = statement->kind == PTX_LABEL; level < MIN(depth, DEEPEST_INDENT);
             level++)
            page_fill(page, "    ");
        depth += statement->kind == PTX_OPEN;
        if (statement->kind == PTX_FUNCTION)
            print_head(page, statement);
        else
            print_tokens(page, statement, statement->span);
        page_fill(page, "\n");
    }
}
