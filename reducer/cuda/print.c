/* Lays CUDA out one statement to a line. Within a line the user's own spacing is kept, and mended
 * where an edit has brought two tokens together. */
#include "reducer/print.h"

#include "reducer/cuda/clang_view.h"
#include "reducer/cuda/keywords.h"
#include "reducer/cuda/spellings.h"
#include "reducer/syntax.h"

#define LINE_WIDTH 96
#define INDENT_LIMIT 20
/* A source this small may be the last, and in a reproducer no library is a system header. */
#define STRICT_TOKENS 3000

typedef struct {
    Page *page;
    const Syntax *syntax;
    PrintStyle style;
    const GPtrArray *respelled; /* see clang_view_new; NULL for other styles */
    guint8 *breaks; /* for each token: 0, or 1 more than the indentation of the line it starts */
} Layout;

static void start_line(Layout *layout, guint index, guint depth)
{
    layout->breaks[index] = MIN(depth, INDENT_LIMIT) + 1;
}

static void lay_out(Layout *layout, const Node *node, guint depth)
{
    const Token *tokens = layout->syntax->tokens;
    bool has_items = node->child && !span_is_empty(node->body);
    guint inner = depth + (has_items && node->kind != NODE_NAMESPACE);

    for (const Node *child = node->child; child; child = child->next) {
        bool follows_on =
            child->kind == NODE_LAMBDA ||
            (node_is_controlled(child) &&
             (child->kind == NODE_BLOCK ||
              (child->kind == NODE_IF && token_is(&tokens[child->span.start - 1], "else"))));
        guint own = inner + (node_is_controlled(child) && !follows_on);

        if (!follows_on)
            start_line(layout, child->span.start, own - (child->kind == NODE_LABEL && own > 0));
        for (guint i = child->span.start;
             i < child->head.start && tokens[i].kind == TOKEN_DIRECTIVE; i++)
            start_line(layout, i + 1, own);
        if (node_is_controlled(child) && child->next && child->kind != NODE_BLOCK)
            start_line(layout, child->span.end, depth);
        lay_out(layout, child, own);
    }
    if (has_items)
        start_line(layout, node->body.end - 1, depth);
}

static bool is_wordy(const Token *token)
{
    return token->kind != TOKEN_PUNCTUATOR;
}

static bool would_fuse(const Token *before, const Token *token)
{
    char last = before->text[strlen(before->text) - 1], first = token->text[0];

    if ((token_is(before, ".") && (token->kind == TOKEN_NUMBER || first == '*' || first == '.')) ||
        (token_is(before, "->") && first == '*') || (token_is(before, "<=") && first == '>') ||
        (before->kind == TOKEN_NUMBER && strchr("eEpP", last) && strchr("+-", first)))
        return true;
    if (is_wordy(before) || is_wordy(token))
        return (is_wordy(before) && is_wordy(token) && before->kind != TOKEN_STRING) ||
               (before->kind == TOKEN_NUMBER && first == '.');
    return (last == first && strchr("+-&|<:=/", last)) || (last == '/' && first == '*') ||
           (first == '=' && strchr("+-*/%&|^<>!", last)) || (last == '-' && first == '>');
}

static bool needs_space(const Syntax *syntax, const Token *before, const Token *token)
{
    bool opens_list =
        token_is(before, "<") && syntax->partners[before - syntax->tokens] != SYNTAX_NONE;

    if (would_fuse(before, token) || token_is(before, "return") > token_is(token, ";") ||
        ((before->flags & TOKEN_SPACED) && token_in(before, "= += -= == != <= && || ? + / %") &&
         token->kind != TOKEN_PUNCTUATOR) ||
        ((before->flags & TOKEN_SPACED) && token_is(before, "=") && !token_in(token, "] ,")))
        return true;
    if (opens_list || (token_is(before, "::") && token->name) ||
        (token_in(before, "& * !") && token_in(before - 1, "( * = ,") &&
         !token_in(token, "const volatile")))
        return false;
    if (token_in(token, ", ; ) ]") || token_in(before, "( [") ||
        (token_is(before, "{") && token_is(token, "}")))
        return false;
    return (token->flags & TOKEN_SPACED) || token_in(before, ", ;") ||
           (token_is(token, "{") && token_is(before, ")"));
}

static void break_line(Page *page, guint depth)
{
    if (page->text->len > 0 && page->text->str[page->text->len - 1] != '\n')
        page_fill(page, "\n");
    for (guint i = 0; i < depth; i++)
        page_fill(page, "  ");
}

/* Compilers are lenient with system headers, and the prelude relies on it. To libclang all bulk is
 * a system header, since its facts leave out the inline functions there that nothing calls. */
static bool passes_for_system(const Layout *layout, const Token *token)
{
    bool is_strict = layout->style == PRINT_STRICT ||
                     layout->page->source->count <= STRICT_TOKENS ||
                     (token->flags & TOKEN_OWN && !layout->respelled);

    return token->zone == ZONE_PRELUDE || (token->zone == ZONE_LIBRARY && !is_strict);
}

/* The marker keeps the true line number, so that a diagnostic leads back to its tokens. */
static void write_marker(Page *page, bool is_system)
{
    break_line(page, 0);

    g_autofree char *marker = g_strdup_printf(
        "# %u \"candidate.cu\"%s\n", page->printed->line_starts->len + 1, is_system ? " 3" : "");
    page_fill(page, marker);
}

static guint column_of(const Page *page)
{
    guint column = 0;

    while (column < page->text->len && page->text->str[page->text->len - 1 - column] != '\n')
        column++;
    return column;
}

static void space_or_wrap(Page *page, const Token *before, const Token *token, guint depth)
{
    if (token_in(before, ", && || ;") && column_of(page) + strlen(token->text) > LINE_WIDTH)
        break_line(page, depth + 2);
    else
        page_fill(page, " ");
}

static const char *spelling_of(const Layout *layout, guint index)
{
    const Token *token = &layout->syntax->tokens[index];
    const char *expanded = layout->style == PRINT_READABLE ? NULL : spelling_expanded(token);

    if (token->kind == TOKEN_FILE)
        return "";
    if (layout->respelled && layout->respelled->pdata[index])
        return layout->respelled->pdata[index];
    return expanded ? expanded : token->text;
}

/* Returns the index of the last token that it has dealt with. */
static guint write_token(Layout *layout, guint index)
{
    const Token *tokens = layout->syntax->tokens;
    const char *keyword =
        layout->style == PRINT_READABLE ? spelling_of_attribute(&tokens[index]) : NULL;
    Span arguments = keyword ? syntax_group(layout->syntax, index + 4, "(") : (Span){0};

    if (span_is_empty(arguments) || layout->syntax->partners[index + 1] != arguments.end + 1) {
        page_write(layout->page, index, spelling_of(layout, index));
        return index;
    }
    page_write(layout->page, index, keyword);
    for (guint i = arguments.start; i < arguments.end; i++) {
        page_fill(layout->page,
                  i > arguments.start && needs_space(layout->syntax, &tokens[i - 1], &tokens[i])
                      ? " "
                      : "");
        page_write(layout->page, i, tokens[i].text);
    }
    return arguments.end + 1;
}

static void write_tokens(Layout *layout)
{
    Page *page = layout->page;
    const Token *before = NULL;
    guint depth = 0;

    for (guint i = 0; i < page->source->count; i++) {
        const Token *token = &page->source->tokens[i];
        bool is_directive = token->kind == TOKEN_DIRECTIVE;

        if (token->zone == ZONE_PRELUDE && layout->style == PRINT_READABLE)
            continue;
        if (layout->style != PRINT_READABLE && token->kind != TOKEN_FILE &&
            (!before || before->kind == TOKEN_FILE ||
             passes_for_system(layout, before) != passes_for_system(layout, token)))
            write_marker(page, passes_for_system(layout, token));
        depth = layout->breaks[i] ? layout->breaks[i] - 1U : depth;
        if (layout->breaks[i] || is_directive || !before || before->kind == TOKEN_DIRECTIVE)
            break_line(page, is_directive ? 0 : depth);
        else if (needs_space(layout->syntax, before, token))
            space_or_wrap(page, before, token, depth);
        i = write_token(layout, i);
        before = &page->source->tokens[i];
    }
    break_line(page, 0);
}

void print_cuda(Page *page, PrintStyle style)
{
    g_autoptr(Syntax) syntax = syntax_parse(page->source);
    g_autofree guint8 *breaks = g_new0(guint8, page->source->count + 1);
    g_autoptr(GPtrArray) respelled =
        style >= PRINT_FOR_CLANG ? clang_view_new(syntax, style == PRINT_INSTANTIATED) : NULL;
    Layout layout = {page, syntax, style, respelled, breaks};

    lay_out(&layout, syntax_node(syntax, 0), 0);
    write_tokens(&layout);
}
