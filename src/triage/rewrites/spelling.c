/* Rewrites that spell out what the front end would work out: a struct's name, a constant's value,
 * the type that `auto` stands for. The generated code stays the same. */
#include "triage/reading.h"

#include "sys/text.h"

/* With the typedef's own name for a tag, the struct keeps its linkage name, and C accepts it. */
void propose_struct_tag(const Site *site)
{
    const Node *node = site->node;
    const Token *first = &site->tokens[node->head.start];

    if ((node->kind != NODE_CLASS && node->kind != NODE_ENUM) || node->name != SYNTAX_NONE ||
        span_is_empty(node->body) || !span_is_empty(node->bases) || !token_is(first, "typedef"))
        return;

    const Token *name = &site->tokens[node->body.end];
    if (!name->name || !token_in(name + 1, "; ,") || site_macro_body(site, name))
        return;

    g_autofree char *tag = g_strconcat(" ", name->text, NULL);
    g_autofree char *tagged = g_strconcat(site->tokens[node->body.start - 1].text, tag, NULL);
    Rewrite *rewrite = site_propose(site, node->head.start, "give the unnamed %s %s a tag",
                                    first[1].text, name->text);
    rewrite_replace(rewrite, (Span){node->body.start - 1, node->body.start}, tagged);
}

/* A whole template argument or array bound: there the value is converted, so its type is moot. */
static bool is_bound_or_argument(const Site *site, guint index)
{
    const Token *token = &site->tokens[index];
    guint at = index - 1;

    if (token_is(token - 1, "[") && token_is(token + 1, "]"))
        return true;
    if (!token_in(token - 1, "< ,") || !token_in(token + 1, "> ,"))
        return false;
    while (at > 0 && !token_in(&site->tokens[at], "< <<< ( [ { ;"))
        at = MIN(site->syntax->partners[at], at) - (site->syntax->partners[at] != 0);
    return token_is(&site->tokens[at], "<") && site->syntax->partners[at] != SYNTAX_NONE;
}

/* Whether something within `scope` declares one of the names in `span` again. */
static bool is_shadowed(const Site *site, Span span, Span scope)
{
    for (guint i = scope.start; i < scope.end; i++) {
        const Token *token = &site->tokens[i];
        bool follows_type = token[-1].name || token_in(token - 1, WORDS_BUILTIN_TYPE " typename &");

        if (token->name && follows_type && span_has_name(site, span, token->name))
            return true;
    }
    return false;
}

/* Narrow types are left out, since their value need not be that of the initialiser. */
static bool is_integer_constant(const Site *site, const Declarator *constant)
{
    Span value = {constant->value.start + 1, constant->value.end};

    for (guint i = value.start; i < value.end; i++)
        if (site->tokens[i].kind == TOKEN_NUMBER && strchr(site->tokens[i].text, '.'))
            return false;
    return !span_is_empty(value) && token_is(&site->tokens[constant->value.start], "=") &&
           span_has_word(site, constant->type, "const constexpr") && is_pure(site, value) &&
           span_length(constant->span) == span_length(constant->value) + 1 &&
           !span_has_word(site, constant->type,
                          "bool char short float double int8_t uint8_t int16_t uint16_t") &&
           !span_has_word(site, value, "~ { [ ->");
}

/* A plain `const` may be set from a variable that changes later, or by a constructor. */
static bool is_known_at_compile_time(const Site *site, const Declarator *constant)
{
    if (span_has_word(site, constant->type, "constexpr"))
        return true;
    for (guint i = constant->value.start; i < constant->value.end; i++)
        if (site->tokens[i].name)
            return false;
    return site->node->parent->kind != NODE_CLASS || span_has_word(site, constant->type, "static");
}

/* Not a lambda's capture; and unlike a template argument, a subscript need not be constant. */
static bool may_subscript(const Site *site, const Declarator *constant, guint use)
{
    const Token *before = &site->tokens[use - 2];

    return (before->name || token_in(before, ") ]")) && is_known_at_compile_time(site, constant);
}

static void replace_constant(const Site *site, const Declarator *constant)
{
    const Token *name = &site->tokens[constant->name];
    Span value = {constant->value.start + 1, constant->value.end};
    Span scope = {site->node->span.end, site->node->parent->span.end};
    g_autofree char *text = site_text(site, value);
    g_autofree char *operand = g_strdup_printf(span_length(value) > 1 ? "(%s)" : "%s", text);
    Rewrite *rewrite = NULL;

    if (is_shadowed(site, constant->span, scope) || strchr(text, '\n'))
        return;
    for (guint i = scope.start; i < scope.end; i++) {
        bool is_subscript = token_is(&site->tokens[i - 1], "[");

        if (site->tokens[i].name != name->name || !is_bound_or_argument(site, i) ||
            (is_subscript && !may_subscript(site, constant, i)))
            continue;
        if (!rewrite)
            rewrite =
                site_propose(site, i, "write %s in place of the constant %s", text, name->text);
        rewrite_replace(rewrite, (Span){i, i + 1}, is_subscript ? text : operand);
    }
}

void propose_constant_value(const Site *site)
{
    if (site->node->kind != NODE_VARIABLE)
        return;

    g_autoptr(GArray) declarators = syntax_declarators(site->syntax, site->node);
    for (guint i = 0; i < declarators->len; i++) {
        const Declarator *declarator = &g_array_index(declarators, Declarator, i);

        if (declarator->name != SYNTAX_NONE && is_integer_constant(site, declarator))
            replace_constant(site, declarator);
    }
}

static const char *type_of_literal(const Token *token)
{
    static const char *const types[][2] = {
        {"^(true|false)$", "bool"},
        {"^\\d{1,9}$", "int"},
        {"^\\d{1,9}[uU]$", "unsigned"},
        {"^\\d*\\.\\d*([eE][-+]?\\d+)?[fF]$", "float"},
        {"^\\d*\\.\\d*([eE][-+]?\\d+)?$", "double"},
    };

    for (guint i = 0; i < G_N_ELEMENTS(types); i++)
        if (text_matches(token->text, types[i][0]))
            return types[i][1];
    return NULL;
}

/* The result type that all the user's functions of that name agree on. */
static char *type_of_call(const Site *site, GQuark name)
{
    g_autoptr(GArray) functions = site_find_functions(site, name);
    g_autofree char *agreed = NULL;

    for (guint i = 0; i < functions->len; i++) {
        g_autofree char *type = function_result_type(&g_array_index(functions, Site, i));

        if (!type || (agreed && !g_str_equal(type, agreed)))
            return NULL;
        g_free(agreed);
        agreed = g_steal_pointer(&type);
    }
    return g_steal_pointer(&agreed);
}

/* NULL unless the expression itself says what its type is. */
static char *type_of_expression(const Site *site, Span value)
{
    const Token *first = &site->tokens[value.start];
    guint open = site->syntax->partners[value.end - 1];

    if (span_length(value) == 1)
        return g_strdup(type_of_literal(first));
    if (open == SYNTAX_NONE || open <= value.start || !token_in(&site->tokens[open], "( {"))
        return NULL;
    if (token_in(first, WORDS_CAST) && syntax_skip(site->syntax, value.start + 1) == open)
        return site_text(site, span_inside((Span){value.start + 1, open}));
    if (syntax_name_end(site->syntax, value.start) == open && token_is(&site->tokens[open], "{"))
        return site_text(site, (Span){value.start, open});
    if (open != value.start + 1)
        return NULL;
    return is_scalar_type_word(first) ? g_strdup(first->text)
           : first->name              ? type_of_call(site, first->name)
                                      : NULL;
}

void propose_explicit_type(const Site *site)
{
    if (site->node->kind != NODE_VARIABLE)
        return;

    g_autoptr(GArray) declarators = syntax_declarators(site->syntax, site->node);
    const Declarator *variable = &g_array_index(declarators, Declarator, 0);
    guint word = syntax_find(site->syntax, variable->type, "auto");
    if (declarators->len != 1 || word == SYNTAX_NONE || span_length(variable->value) < 2 ||
        !token_is(&site->tokens[variable->value.start], "="))
        return;

    g_autofree char *type =
        type_of_expression(site, (Span){variable->value.start + 1, variable->value.end});
    bool has_star = token_is(&site->tokens[word + 1], "*");
    bool is_const = span_has_word(site, variable->type, "const");
    /* `auto` drops a reference, and `const auto` of a pointer is not a pointer to const. */
    if (!type || variable->name != word + 1 + has_star || strchr(type, '&') ||
        (strchr(type, '*') ? is_const : has_star || strstr(type, "const")))
        return;

    const char *name = site->tokens[variable->name].text;
    g_autofree char *declared =
        g_strconcat(type, g_str_has_suffix(type, "*") ? "" : " ", name, NULL);
    rewrite_replace(site_propose(site, word, "declare %s as %s, not auto", name, type),
                    (Span){word, variable->name + 1}, declared);
}
