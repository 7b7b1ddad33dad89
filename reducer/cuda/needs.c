#include "reducer/cuda/needs.h"

bool node_is_unit(const Node *node)
{
    return node->parent && node->kind != NODE_NAMESPACE && node->kind != NODE_LAMBDA &&
           !node_is_local(node);
}

const Node *node_class(const Node *node)
{
    return node->parent->kind == NODE_CLASS ? node->parent : NULL;
}

bool node_has_word(const Syntax *syntax, const Node *node, const char *words)
{
    return syntax_find(syntax, node->head, words) != SYNTAX_NONE;
}

bool node_is_operator(const Syntax *syntax, const Node *node)
{
    return node->name != SYNTAX_NONE && !syntax->tokens[node->name].name;
}

static bool is_structural(const Syntax *syntax, const Node *node)
{
    bool is_plain = node->name == SYNTAX_NONE || node_is_operator(syntax, node);
    bool declares_fields = !span_is_empty(node->body) && node->span.end > node->body.end + 1;

    switch (node->kind) {
    case NODE_VARIABLE:
        return !node_has_word(syntax, node, "static friend");
    case NODE_FUNCTION:
        return is_plain || node_has_word(syntax, node, "virtual") ||
               token_in(&syntax->tokens[node->head.end - 1], "override final");
    case NODE_CLASS:
        return is_plain || declares_fields;
    case NODE_ENUM:
        return declares_fields;
    case NODE_ASSERTION:
    case NODE_DIRECTIVE:
        return false;
    default:
        return is_plain;
    }
}

bool node_stands_alone(const Syntax *syntax, const Node *node)
{
    const Token *first = &syntax->tokens[node->span.start];

    if (node->kind == NODE_DIRECTIVE)
        return first->kind == TOKEN_FILE || strstr(first->text, "pack");
    if (node_class(node))
        return is_structural(syntax, node);
    if (first->zone != ZONE_USER)
        return false;
    if (node->kind != NODE_FUNCTION || span_is_empty(node->body))
        return node->kind == NODE_INSTANTIATION;
    return span_length(node->templates) <= 3 &&
           (node_is_kernel(syntax, node) ||
            !node_has_word(syntax, node,
                           "__device__ static inline __inline__ __forceinline__ constexpr"));
}

GQuark operator_key(const Syntax *syntax, const Node *node)
{
    const Token *symbol = &syntax->tokens[node->name + 1];

    if (symbol->kind == TOKEN_STRING)
        return symbol[1].name;
    return token_in(symbol, "new delete") ? g_quark_try_string("new") : 0;
}

static void add_subject(const Syntax *syntax, const Node *node, guint index, GArray *names)
{
    GQuark name = syntax->tokens[index].name;

    for (guint i = node->templates.start; name && i < node->templates.end; i++)
        if (syntax->tokens[i].name == name && token_in(&syntax->tokens[i + 1], ", > ="))
            return;
    if (name)
        g_array_append_val(names, name);
}

/* The class that each type in a list is made of. One in its arguments, or before `::`, may only
 * serve to compute the type. */
static void add_subjects_in(const Syntax *syntax, const Node *node, Span list, bool only_templates,
                            GArray *names)
{
    g_autoptr(GArray) items = syntax_parameters(syntax, list);

    for (guint i = 0; i < items->len; i++) {
        Span type = g_array_index(items, Declarator, i).type;

        for (guint j = type.start; j < type.end; j = syntax_skip(syntax, j)) {
            guint after =
                token_is(&syntax->tokens[j + 1], "<") ? syntax_skip(syntax, j + 1) : j + 1;

            if (!token_is(&syntax->tokens[after], "::") && (after > j + 1 || !only_templates) &&
                !token_is(&syntax->tokens[j], "initializer_list"))
                add_subject(syntax, node, j, names);
        }
    }
}

bool node_is_overload(const Syntax *syntax, const Node *node)
{
    return node->kind == NODE_FUNCTION && !node_class(node) && span_is_empty(node->qualifier) &&
           !span_is_empty(node->templates) &&
           syntax->tokens[node->span.start].zone == ZONE_LIBRARY && !node_is_operator(syntax, node);
}

void node_add_subjects(const Syntax *syntax, const Node *node, GArray *names)
{
    for (guint i = node->qualifier.start; i < node->qualifier.end; i = syntax_skip(syntax, i))
        add_subject(syntax, node, i, names);
    if (!span_is_empty(node->arguments))
        add_subjects_in(syntax, node, node->arguments, false, names);
    if (node_is_operator(syntax, node) && !node_class(node))
        add_subjects_in(syntax, node, node->parentheses, false, names);
    else if (node_is_overload(syntax, node))
        add_subjects_in(syntax, node, node->parentheses, true, names);
}

const char *names_implied_by(const Syntax *syntax, guint index)
{
    static const char *const implied[][2] = {
        {"<<<", "__cudaPushCallConfiguration cudaLaunchDeviceV2 cudaGetParameterBufferV2 "
                "__cudaCDP2LaunchDeviceV2 __cudaCDP2GetParameterBufferV2"},
        {"<=>", "strong_ordering weak_ordering partial_ordering"},
        {"typeid", "type_info"},
        {"new", "new"},
        {"delete", "new"},
        {"virtual", "new"},
    };
    const Token *token = &syntax->tokens[index];

    if (token->kind == TOKEN_NUMBER) {
        const char *suffix = token->text + strspn(token->text, "0123456789.'");

        return *suffix && !strchr("fFuUlLxXeE", *suffix) ? suffix : NULL;
    }
    if (!token->text[1] || (token_is(token, "delete") && token_is(token + 1, ";")))
        return NULL;
    if (token_is(token, "for") &&
        syntax_find(syntax, span_inside(syntax_group(syntax, index + 1, "(")), ";") == SYNTAX_NONE)
        return "begin end initializer_list";
    if (token_is(token, "auto") && token_is(token + 1 + token_in(token + 1, "& &&"), "["))
        return "get tuple_size tuple_element";
    for (guint i = 0; i < G_N_ELEMENTS(implied); i++)
        if (token_is(token, implied[i][0]))
            return implied[i][1];
    return NULL;
}
