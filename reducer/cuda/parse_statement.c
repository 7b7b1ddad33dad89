/* Sequences of items, statements and lambdas. */
#include "reducer/cuda/parser.h"

#include "reducer/cuda/brackets.h"

Node *parser_add(Parser *parser, Node *parent, NodeKind kind, guint start)
{
    Node *node = g_new0(Node, 1);

    node->kind = kind;
    node->span = (Span){start, start};
    node->name = SYNTAX_NONE;
    node->parent = parent;
    node->index = parser->syntax->nodes->len;
    g_ptr_array_add(parser->syntax->nodes, node);
    return node;
}

guint parser_item_end(const Syntax *syntax, Span span)
{
    for (guint i = span.start; i < span.end; i = syntax_skip(syntax, i)) {
        if (token_is(&syntax->tokens[i], ";"))
            return i + 1;
        if (syntax->tokens[i].kind == TOKEN_FILE && i > span.start)
            return i;
    }
    return span.end;
}

static bool applies_to_next(const Token *token)
{
    static const char *const pragmas[] = {"unroll", "nv_exec_check", "hd_warning", " omp ",
                                          "ivdep"};

    for (guint i = 0; token->kind == TOKEN_DIRECTIVE && i < G_N_ELEMENTS(pragmas); i++)
        if (strstr(token->text, "pragma") && strstr(token->text, pragmas[i]) &&
            !strstr(token->text, "define"))
            return token[1].kind != TOKEN_DIRECTIVE || strstr(token[1].text, "pragma");
    return false;
}

/* MACRO(x) or MACRO on a line of its own, with no semicolon. */
static guint end_of_macro_line(const Syntax *syntax, Span span)
{
    const Token *name = &syntax->tokens[span.start];
    Span arguments = syntax_group(syntax, span.start + 1, "(");

    if (name->kind != TOKEN_NAME || span_is_empty(arguments) || strpbrk(name->text, G_CSET_a_2_z))
        return SYNTAX_NONE;

    const Token *next = &syntax->tokens[arguments.end];
    bool ends = (next->flags & TOKEN_STARTS_LINE) && next->kind != TOKEN_PUNCTUATOR;
    return ends ? MIN(arguments.end, span.end) : SYNTAX_NONE;
}

static Node *parse_item(Parser *parser, Node *parent, Span span, bool is_statement)
{
    const Syntax *syntax = parser->syntax;
    Node *node = parser_add(parser, parent, NODE_EXPRESSION, span.start);

    while (span_length(span) > 1 && applies_to_next(&syntax->tokens[span.start]))
        span.start++;
    node->head = (Span){span.start, span.start};

    TokenKind first = syntax->tokens[span.start].kind;
    guint macro_end = end_of_macro_line(syntax, span);
    parser->depth++;
    if (first == TOKEN_DIRECTIVE || first == TOKEN_FILE) {
        node->kind = NODE_DIRECTIVE;
        node->span.end = span.start + 1;
    } else if (macro_end != SYNTAX_NONE) {
        node->span.end = node->head.end = macro_end;
    } else if (parser->depth > SYNTAX_DEPTH_LIMIT) {
        node->span.end = span.end;
    } else if (is_statement) {
        parse_statement(parser, node, span);
    } else {
        parse_declaration(parser, node, span);
    }
    parser->depth--;
    node->span.end = CLAMP(node->span.end, span.start + 1, span.end);
    return node;
}

static Node **end_of_children(Node *node)
{
    Node **link = &node->child;

    while (*link)
        link = &(*link)->next;
    return link;
}

void parse_items(Parser *parser, Node *parent, Span span, bool are_statements)
{
    for (Node **link = end_of_children(parent); !span_is_empty(span); link = &(*link)->next) {
        *link = parse_item(parser, parent, span, are_statements);
        span.start = (*link)->span.end;
    }
}

/* Parses the statement that `node` controls, and returns its end. */
static guint parse_controlled(Parser *parser, Node *node, Span span)
{
    if (span_is_empty(span))
        return span.end;

    Node *child = parse_item(parser, node, span, true);
    *end_of_children(node) = child;
    return child->span.end;
}

static bool may_start_lambda(const Syntax *syntax, guint index)
{
    const Token *before = syntax->tokens + index - 1;

    if (!token_is(before + 1, "[") || token_is(before + 2, "[") ||
        syntax->partners[index] == SYNTAX_NONE)
        return false;
    return before->kind == TOKEN_PUNCTUATOR ? !token_in(before, ") ] [ > * &")
                                            : token_is(before, "return");
}

void parse_lambdas(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;

    for (guint i = span.start; i < span.end && parser->depth <= SYNTAX_DEPTH_LIMIT; i++) {
        guint brace = may_start_lambda(syntax, i)
                          ? syntax_find(syntax, (Span){i, span.end}, "{ ; , = )")
                          : SYNTAX_NONE;
        Span body = brace == SYNTAX_NONE ? (Span){0} : syntax_group(syntax, brace, "{");

        if (span_is_empty(body) || body.end > span.end)
            continue;

        Node *lambda = parser_add(parser, node, NODE_LAMBDA, i);
        guint open = syntax_find(syntax, (Span){i, brace}, "(");
        *end_of_children(node) = lambda;
        lambda->span.end = body.end;
        lambda->head = (Span){i, brace};
        lambda->body = body;
        if (open != SYNTAX_NONE)
            lambda->parentheses = syntax_group(syntax, open, "(");
        parse_items(parser, lambda, span_inside(body), true);
        i = body.end - 1;
    }
}

/* if, for, while and switch: a keyword, parentheses and what they control. */
static void parse_conditional(Parser *parser, Node *node, NodeKind kind, Span span)
{
    const Syntax *syntax = parser->syntax;
    const Token *second = &syntax->tokens[span.start + 1];
    /* In text that is not preprocessed, a macro may stand for the constexpr. */
    guint open = span.start + 1 + (token_is(second, "constexpr") || second->name);

    node->parentheses = syntax_group(syntax, open, "(");
    if (span_is_empty(node->parentheses) || node->parentheses.end >= span.end) {
        node->parentheses = (Span){0};
        node->span.end = parser_item_end(syntax, span);
        return;
    }
    node->kind = kind;
    node->head.end = node->parentheses.end;
    parse_lambdas(parser, node, node->parentheses);

    guint end = parse_controlled(parser, node, (Span){node->head.end, span.end});
    if (kind == NODE_IF && end < span.end && token_is(&syntax->tokens[end], "else"))
        end = parse_controlled(parser, node, (Span){end + 1, span.end});
    node->span.end = end;
}

static void parse_do(Parser *parser, Node *node, Span span)
{
    guint end = parse_controlled(parser, node, (Span){span.start + 1, span.end});

    node->kind = NODE_LOOP;
    node->head.end++;
    if (end + 1 < span.end)
        node->parentheses = syntax_group(parser->syntax, end + 1, "(");
    node->span.end = parser_item_end(parser->syntax, (Span){end, span.end});
}

static void parse_try(Parser *parser, Node *node, Span span)
{
    guint end = parse_controlled(parser, node, (Span){span.start + 1, span.end});

    node->kind = NODE_TRY;
    while (end + 1 < span.end && token_is(&parser->syntax->tokens[end], "catch"))
        end =
            parse_controlled(parser, node, (Span){syntax_skip(parser->syntax, end + 1), span.end});
    node->span.end = end;
}

static void parse_simple(Parser *parser, Node *node, NodeKind kind, Span span)
{
    const Syntax *syntax = parser->syntax;
    guint end = parser_item_end(syntax, span);

    node->kind = kind;
    node->span.end = end;
    node->head.end = end - token_is(&syntax->tokens[end - 1], ";");
    if (token_is(&syntax->tokens[span.start], "return"))
        node->value = (Span){span.start + 1, node->head.end};
    if (kind == NODE_ASM && syntax_find(syntax, node->head, "(") != SYNTAX_NONE)
        node->parentheses = syntax_group(syntax, syntax_find(syntax, node->head, "("), "(");
    parse_lambdas(parser, node, node->head);
}

void parse_statement(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;
    const Token *first = &syntax->tokens[span.start];

    node->body = syntax_group(syntax, span.start, "{");
    if (!span_is_empty(node->body)) {
        node->kind = NODE_BLOCK;
        node->span.end = node->body.end;
        parse_items(parser, node, span_inside(node->body), true);
    } else if (token_in(first, "if switch")) {
        parse_conditional(parser, node, token_is(first, "if") ? NODE_IF : NODE_SWITCH, span);
    } else if (token_in(first, "for while")) {
        parse_conditional(parser, node, NODE_LOOP, span);
    } else if (token_is(first, "do")) {
        parse_do(parser, node, span);
    } else if (token_is(first, "try")) {
        parse_try(parser, node, span);
    } else if (token_in(first, "case default") || (first->name && token_is(first + 1, ":"))) {
        node->kind = NODE_LABEL;
        node->span.end = MIN(syntax_find(syntax, span, ": ;"), span.end - 1) + 1;
    } else if (token_in(first, "return break continue goto")) {
        parse_simple(parser, node, NODE_JUMP, span);
    } else if (token_in(first, WORDS_ASM)) {
        parse_simple(parser, node, NODE_ASM, span);
    } else if (syntax_starts_declaration(syntax, span)) {
        parse_declaration(parser, node, span);
    } else {
        parse_simple(parser, node, NODE_EXPRESSION, span);
    }
}

Syntax *syntax_parse(const Source *source)
{
    Syntax *syntax = g_new0(Syntax, 1);
    Parser parser = {syntax};

    syntax->source = source;
    syntax->tokens = source->tokens;
    syntax->nodes = g_ptr_array_new_with_free_func(g_free);
    syntax->partners = brackets_match(source);

    Node *root = parser_add(&parser, NULL, NODE_ROOT, 0);
    root->span.end = source->count;
    parse_items(&parser, root, root->span, false);
    return syntax;
}
