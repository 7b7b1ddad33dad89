/* Declarations. The head is scanned from the left, and the first bracket or `=` after a name says
 * what is being declared. */
#include "reducer/cuda/parser.h"

static bool parse_namespace(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;
    const Token *first = &syntax->tokens[span.start];
    bool is_linkage =
        token_is(first, "extern") && first[1].kind == TOKEN_STRING && token_is(first + 2, "{");

    if (!is_linkage && !token_is(first + token_is(first, "inline"), "namespace"))
        return false;

    guint stop = syntax_find(syntax, span, "{ = ;");
    if (stop == SYNTAX_NONE)
        return false;
    for (guint i = span.start; i < stop; i = syntax_skip(syntax, i))
        if (syntax->tokens[i].name)
            node->name = i;
    node->head.end = stop;
    node->body = syntax_group(syntax, stop, "{");
    if (span_is_empty(node->body)) {
        node->kind = NODE_ALIAS;
        node->span.end = parser_item_end(syntax, span);
        node->value = (Span){MIN(stop + 1, node->span.end - 1), node->span.end - 1};
    } else {
        node->kind = NODE_NAMESPACE;
        node->span.end = node->body.end;
        parse_items(parser, node, span_inside(node->body), false);
    }
    return true;
}

/* Also a concept, which has the shape of an alias. */
static void parse_using(const Syntax *syntax, Node *node, Span span)
{
    node->span.end = parser_item_end(syntax, span);

    Span words = {span.start, MAX(node->span.end - 1, span.start + 1)};
    guint equals = syntax_find(syntax, words, "= operator");
    bool is_alias = equals != SYNTAX_NONE && token_is(&syntax->tokens[equals], "=");

    node->kind = is_alias ? NODE_ALIAS : NODE_USING;
    node->head.end = is_alias ? equals : words.end;
    if (is_alias) {
        node->name = span.start + 1;
        node->value = (Span){equals + 1, words.end};
    } else if (!token_is(&syntax->tokens[span.start + 1], "namespace")) {
        node->name = equals != SYNTAX_NONE ? equals : words.end - 1;
    }
}

/* The index after `requires A<T> && (b || c)`. */
static guint skip_requires(const Syntax *syntax, Span span)
{
    guint at = span.start;

    do {
        at++;
        if (token_is(&syntax->tokens[at], "requires"))
            at = syntax_skip(syntax, token_is(&syntax->tokens[at + 1], "(")
                                         ? syntax_skip(syntax, at + 1)
                                         : at + 1);
        else
            at = MAX(syntax_name_end(syntax, at), syntax_skip(syntax, at));
    } while (at + 1 < span.end && token_in(&syntax->tokens[at], "&& ||"));
    return MIN(at, span.end);
}

static guint parse_template_headers(const Syntax *syntax, Node *node, Span span)
{
    guint at = span.start;

    while (at + 1 < span.end && token_is(&syntax->tokens[at], "template") &&
           !span_is_empty(syntax_group(syntax, at + 1, "<"))) {
        at = syntax_skip(syntax, at + 1);
        if (at + 1 < span.end && token_is(&syntax->tokens[at], "requires"))
            at = skip_requires(syntax, (Span){at, span.end});
    }
    node->templates = (Span){span.start, at};
    return at;
}

/* Records the qualified name that starts at `start`, and returns its end. */
static guint take_name(const Syntax *syntax, Node *node, guint start)
{
    guint end = syntax_name_end(syntax, start);

    for (guint i = start; i < end; i = syntax_skip(syntax, i)) {
        if (syntax->tokens[i].name || token_is(&syntax->tokens[i], "operator")) {
            node->name = i;
            node->qualifier = (Span){start, i - token_is(&syntax->tokens[i] - 1, "~")};
            node->arguments = syntax_group(syntax, i + 1, "<");
            if (!syntax->tokens[i].name)
                break;
        }
    }
    return end;
}

/* Returns false when the class key only names a type, as in `struct S *p`. */
static bool parse_class(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;
    const Token *tokens = syntax->tokens;
    bool is_enum = token_is(&tokens[span.start], "enum");
    guint at = span.start + 1 + (is_enum && token_in(&tokens[span.start + 1], WORDS_CLASS_KEY));
    Node found = *node;

    at = take_name(syntax, &found, syntax_skip_attributes(syntax, at));
    at += token_is(&tokens[at], "final");
    if (at >= span.end || !token_in(&tokens[at], "{ : ;"))
        return false;

    guint stop = MIN(syntax_find(syntax, (Span){at, span.end}, "{ ;"), span.end - 1);
    *node = found;
    node->kind = is_enum ? NODE_ENUM : NODE_CLASS;
    node->head.end = at;
    node->bases = (Span){at, stop};
    node->body = syntax_group(syntax, stop, "{");
    node->span.end = parser_item_end(syntax, (Span){stop, span.end});
    if (!is_enum)
        parse_items(parser, node, span_inside(node->body), false);
    return true;
}

static guint skip_initialisers(const Syntax *syntax, Span span)
{
    guint at = span.start;

    while (at < span.end && !token_is(&syntax->tokens[at], ";") &&
           !(token_is(&syntax->tokens[at], "{") && token_in(&syntax->tokens[at - 1], ") } ...")))
        at = syntax_skip(syntax, at);
    return MIN(at, span.end);
}

/* `span` starts after the parameters. */
static void parse_function(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;
    guint at = span.start;

    while (at < span.end && !token_in(&syntax->tokens[at], "{ ; : ="))
        at = token_is(&syntax->tokens[at], "requires") && at + 1 < span.end
                 ? skip_requires(syntax, (Span){at, span.end})
                 : syntax_skip(syntax, at);
    at = MIN(at, span.end);
    node->kind = NODE_FUNCTION;
    node->head.end = at;
    if (at < span.end && token_is(&syntax->tokens[at], ":")) {
        node->bases = (Span){at, skip_initialisers(syntax, (Span){at, span.end})};
        at = node->bases.end;
    }
    node->body = at < span.end ? syntax_group(syntax, at, "{") : (Span){0};
    if (span_is_empty(node->body)) {
        node->span.end = parser_item_end(syntax, (Span){at, span.end});
        node->value = (Span){at, MAX(at, node->span.end - 1)};
        return;
    }
    at = node->body.end;
    while (at + 2 < span.end && token_is(&syntax->tokens[at], "catch"))
        at = syntax_skip(syntax, syntax_skip(syntax, at + 1));
    node->span.end = at;
    parse_items(parser, node, span_inside(node->body), true);
}

static void parse_variable(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;

    node->span.end = parser_item_end(syntax, span);
    node->head.end = node->span.end - token_is(&syntax->tokens[node->span.end - 1], ";");
    node->kind =
        syntax_find(syntax, node->head, "typedef") == SYNTAX_NONE ? NODE_VARIABLE : NODE_ALIAS;

    g_autoptr(GArray) declarators = syntax_declarators(syntax, node);
    const Declarator *first = declarators->len ? &g_array_index(declarators, Declarator, 0) : NULL;
    parse_lambdas(parser, node, node->head);
    if (!first || first->name == SYNTAX_NONE) {
        node->kind = NODE_EXPRESSION;
        node->name = SYNTAX_NONE;
        return;
    }
    if (first->name != node->name)
        node->qualifier = node->arguments = (Span){0};
    node->name = first->name;
    node->value = first->value;
    if (!span_is_empty(first->value))
        node->head.end = first->value.start;
}

/* Whether the parentheses at `open`, after a name, hold parameters. */
static bool holds_parameters(const Syntax *syntax, const Node *node, guint open)
{
    const Token *inside = &syntax->tokens[open + 1];

    if (node->name == SYNTAX_NONE || syntax->partners[open] == SYNTAX_NONE ||
        syntax_is_nested_declarator(syntax, open))
        return false;
    if (node->parent->kind == NODE_CLASS)
        return true;
    if (node_is_local(node))
        return false;
    return inside->kind == TOKEN_NAME || inside->kind == TOKEN_KEYWORD ||
           token_in(inside, ") ... :: [");
}

static void parse_head(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;
    guint at = span.start;

    while (at < span.end) {
        const Token *token = &syntax->tokens[at];

        if (syntax_skip_attributes(syntax, at) > at) {
            at = syntax_skip_attributes(syntax, at);
        } else if (token->kind == TOKEN_KEYWORD && token_in(token, WORDS_TYPEOF " explicit")) {
            at = token_is(token + 1, "(") ? syntax_skip(syntax, at + 1) : at + 1;
        } else if (token->kind == TOKEN_KEYWORD && token_in(token, WORDS_CLASS_KEY " enum")) {
            if (parse_class(parser, node, (Span){at, span.end}))
                return;
            at++;
        } else if (syntax_name_end(syntax, at) > at) {
            at = take_name(syntax, node, at);
            if (at < span.end && token_is(&syntax->tokens[at], "(") &&
                holds_parameters(syntax, node, at) &&
                syntax_find(syntax, (Span){span.start, at}, "typedef") == SYNTAX_NONE) {
                node->parentheses = syntax_group(syntax, at, "(");
                parse_function(parser, node, (Span){node->parentheses.end, span.end});
                return;
            }
        } else if (token_in(token, "( [ { = ; , :")) {
            break;
        } else {
            at++;
        }
    }
    parse_variable(parser, node, span);
}

void parse_declaration(Parser *parser, Node *node, Span span)
{
    const Syntax *syntax = parser->syntax;
    const Token *first = &syntax->tokens[span.start];

    if (token_in(first, "public protected private") && token_is(first + 1, ":")) {
        node->kind = NODE_LABEL;
        node->span.end = span.start + 2;
        return;
    }
    span.start += token_is(first, "__extension__") && span_length(span) > 1;
    if (parse_namespace(parser, node, span))
        return;

    guint start = parse_template_headers(syntax, node, span);
    span.start = MIN(start + token_is(&syntax->tokens[start], "__extension__"), span.end - 1);
    first = &syntax->tokens[span.start];
    node->head = (Span){span.start, span.start};
    if (token_in(first, "using concept") && span_length(span) > 2) {
        parse_using(syntax, node, span);
    } else if (token_in(first, "static_assert _Static_assert " WORDS_ASM)) {
        node->kind = token_in(first, WORDS_ASM) ? NODE_EXPRESSION : NODE_ASSERTION;
        node->span.end = parser_item_end(syntax, span);
    } else {
        parse_head(parser, node, span);
        if (token_is(first + token_is(first, "extern"), "template"))
            node->kind = NODE_INSTANTIATION;
    }
}
