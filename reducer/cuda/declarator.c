/* Names, types and declarators: the pieces of a declaration. */
#include "reducer/cuda/keywords.h"
#include "reducer/syntax.h"

guint syntax_skip_attributes(const Syntax *syntax, guint index)
{
    for (;;) {
        const Token *token = &syntax->tokens[index];

        if (token->kind == TOKEN_KEYWORD && token_is(token + 1, "(") &&
            token_in(token, WORDS_ATTRIBUTE))
            index = syntax_skip(syntax, index + 1);
        else if (token_is(token, "[") && token_is(token + 1, "["))
            index = syntax_skip(syntax, index);
        else
            return index;
    }
}

static guint end_of_operator_name(const Syntax *syntax, guint index)
{
    guint at = index + 1;

    if (token_is(&syntax->tokens[at], "("))
        at = syntax_skip(syntax, at);
    while (syntax->tokens[at].kind != TOKEN_END && !token_in(&syntax->tokens[at], "( ; ) { }"))
        at = syntax_skip(syntax, at);
    return at;
}

guint syntax_name_end(const Syntax *syntax, guint index)
{
    const Token *tokens = syntax->tokens;
    guint end = index;

    for (guint at = index + token_is(&tokens[index], "::");; at = end + 1) {
        at += at > index && token_is(&tokens[at], "template");
        if (token_is(&tokens[at], "operator"))
            return end_of_operator_name(syntax, at);
        at += token_is(&tokens[at], "~") && tokens[at + 1].name && token_is(&tokens[at + 2], "(");
        if (!tokens[at].name)
            return end;
        end = token_is(&tokens[at + 1], "<") && syntax->partners[at + 1] != SYNTAX_NONE
                  ? syntax_skip(syntax, at + 1)
                  : at + 1;
        if (!token_is(&tokens[end], "::"))
            return end;
    }
}

guint syntax_type_end(const Syntax *syntax, Span span)
{
    bool has_type = false;
    guint at = span.start;

    while ((at = syntax_skip_attributes(syntax, at)) < span.end) {
        const Token *token = &syntax->tokens[at];
        bool is_keyword = token->kind == TOKEN_KEYWORD;

        if (is_keyword && token_in(token, WORDS_TYPEOF)) {
            at = syntax_skip(syntax, at + 1);
            at =
                token_is(&syntax->tokens[at], "::") ? MAX(syntax_name_end(syntax, at), at + 1) : at;
            has_type = true;
        } else if (is_keyword && token_in(token, WORDS_BUILTIN_TYPE)) {
            at++;
            has_type = true;
        } else if ((is_keyword && token_in(token, WORDS_QUALIFIER " typename enum " WORDS_CLASS_KEY
                                                                  " " WORDS_STORAGE)) ||
                   (token->kind == TOKEN_STRING && token_is(token - 1, "extern"))) {
            at++;
        } else if (!has_type && !is_keyword && syntax_name_end(syntax, at) > at) {
            at = syntax_name_end(syntax, at);
            has_type = true;
        } else {
            break;
        }
    }
    return MIN(at, span.end);
}

bool syntax_is_nested_declarator(const Syntax *syntax, guint open)
{
    Span group = syntax_group(syntax, open, "(");

    if (span_length(group) < 3 || !token_in(&syntax->tokens[group.end], "( ["))
        return false;

    guint after_class = syntax_name_end(syntax, open + 1);
    return token_in(&syntax->tokens[open + 1], "* & &&") ||
           (token_is(&syntax->tokens[after_class], "::") &&
            token_is(&syntax->tokens[after_class + 1], "*"));
}

bool syntax_starts_declaration(const Syntax *syntax, Span span)
{
    const Token *first = &syntax->tokens[span.start];

    if (first->kind == TOKEN_KEYWORD &&
        token_in(first, "using static_assert namespace enum typedef " WORDS_CLASS_KEY))
        return true;

    guint at = syntax_type_end(syntax, span);
    if (at == span.start || at >= span.end)
        return false;
    if (first->kind == TOKEN_KEYWORD && syntax_is_nested_declarator(syntax, at))
        return true;
    while (at < span.end && token_in(&syntax->tokens[at], "* & && " WORDS_QUALIFIER))
        at++;
    if (token_is(&syntax->tokens[at], "["))
        return syntax_find(syntax, (Span){span.start, at}, "auto") != SYNTAX_NONE;
    return at < span.end && syntax->tokens[at].name &&
           (at + 1 == span.end || token_in(&syntax->tokens[at + 1], "= ; , [ ( { : __attribute__"));
}

static Declarator read_declarator(const Syntax *syntax, Span type, Span span)
{
    Declarator declarator = {type, span, SYNTAX_NONE, {span.end, span.end}};
    guint at = span.start;

    while ((at = syntax_skip_attributes(syntax, at)) < span.end) {
        const Token *token = &syntax->tokens[at];
        bool is_named = declarator.name != SYNTAX_NONE;

        if (!is_named && syntax_is_nested_declarator(syntax, at)) {
            guint last = syntax->partners[at] - 1;

            for (guint i = at + 1; i <= last; i = syntax_skip(syntax, i))
                if (syntax->tokens[i].name && !token_in(&syntax->tokens[i + 1], ":: <"))
                    declarator.name = i;
            at = syntax_skip(syntax, last + 2);
        } else if (token_in(token, "= { :") || (is_named && token_is(token, "("))) {
            declarator.value.start = at;
            break;
        } else {
            declarator.name = token->name ? at : declarator.name;
            at = syntax_skip(syntax, at);
        }
    }
    return declarator;
}

static GArray *declarators_in(const Syntax *syntax, Span type, Span rest)
{
    GArray *declarators = g_array_new(FALSE, FALSE, sizeof(Declarator));
    g_autoptr(GArray) parts = syntax_split(syntax, rest, ",");

    for (guint i = 0; i < parts->len; i++) {
        Declarator declarator = read_declarator(syntax, type, g_array_index(parts, Span, i));

        g_array_append_val(declarators, declarator);
    }
    return declarators;
}

GArray *syntax_declarators(const Syntax *syntax, const Node *node)
{
    guint end = node->span.end - token_is(&syntax->tokens[node->span.end - 1], ";");
    bool is_class = node->kind == NODE_CLASS || node->kind == NODE_ENUM;
    Span whole = {MIN(node->head.start, end), end};
    guint type_end = !is_class                   ? syntax_type_end(syntax, whole)
                     : span_is_empty(node->body) ? end
                                                 : MIN(node->body.end, end);

    return declarators_in(syntax, (Span){whole.start, type_end}, (Span){type_end, end});
}

/* `class T`, `typename... Ts` and `template <class> class C` declare the name that follows. */
static guint end_of_parameter_type(const Syntax *syntax, Span span, bool is_template)
{
    guint key = span.start;

    if (is_template && token_is(&syntax->tokens[key], "template"))
        key = MIN(syntax_skip(syntax, key + 1), span.end - 1);
    if (is_template && token_in(&syntax->tokens[key], "class typename") &&
        (key + 2 >= span.end || token_in(&syntax->tokens[key + 1], "... =") ||
         token_is(&syntax->tokens[key + 2], "=")))
        return key + 1;
    return syntax_type_end(syntax, span);
}

GArray *syntax_parameters(const Syntax *syntax, Span list)
{
    GArray *parameters = g_array_new(FALSE, FALSE, sizeof(Declarator));
    g_autoptr(GArray) parts = syntax_split(syntax, span_inside(list), ",");

    for (guint i = 0; i < parts->len; i++) {
        Span part = g_array_index(parts, Span, i);
        guint end = end_of_parameter_type(syntax, part, token_is(&syntax->tokens[list.start], "<"));
        Declarator parameter =
            read_declarator(syntax, (Span){part.start, end}, (Span){end, part.end});

        g_array_append_val(parameters, parameter);
    }
    return parameters;
}

static void add_names_starting_parts(const Syntax *syntax, Span list, GArray *names)
{
    g_autoptr(GArray) parts = syntax_split(syntax, span_inside(list), ",");

    for (guint i = 0; i < parts->len; i++)
        if (syntax->tokens[g_array_index(parts, Span, i).start].name)
            g_array_append_val(names, g_array_index(parts, Span, i).start);
}

void syntax_declared_names(const Syntax *syntax, const Node *node, GArray *names)
{
    bool is_typedef = node->kind == NODE_ALIAS &&
                      !token_in(&syntax->tokens[node->head.start], "using concept namespace");
    bool is_class = node->kind == NODE_CLASS || node->kind == NODE_ENUM;

    if (node->name != SYNTAX_NONE && syntax->tokens[node->name].name &&
        node->kind != NODE_INSTANTIATION)
        g_array_append_val(names, node->name);
    if (node->kind == NODE_ENUM &&
        !token_in(&syntax->tokens[node->head.start + 1], WORDS_CLASS_KEY))
        add_names_starting_parts(syntax, node->body, names);
    if (node->kind == NODE_EXPRESSION && syntax_find(syntax, node->head, "auto") != SYNTAX_NONE &&
        syntax_find(syntax, node->head, "[") != SYNTAX_NONE)
        add_names_starting_parts(
            syntax, syntax_group(syntax, syntax_find(syntax, node->head, "["), "["), names);
    if (node->kind != NODE_VARIABLE && !is_typedef && !is_class)
        return;

    g_autoptr(GArray) declarators = syntax_declarators(syntax, node);
    for (guint i = 0; i < declarators->len; i++) {
        guint name = g_array_index(declarators, Declarator, i).name;

        if (name != SYNTAX_NONE && name != node->name)
            g_array_append_val(names, name);
    }
}
