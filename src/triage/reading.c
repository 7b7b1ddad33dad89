#include "triage/reading.h"

#include "sys/text.h"

#define MACRO_DEPTH_LIMIT 8
#define WORDS_CHANGING "= += -= *= /= %= &= |= ^= <<= ++ -- new delete throw"

char *site_text(const Site *site, Span span)
{
    guint start = site->tokens[span.start].id;

    if (span_is_empty(span))
        return g_strdup("");
    return g_strndup(site->file->text + start, token_end(&site->tokens[span.end - 1]) - start);
}

bool span_has_word(const Site *site, Span span, const char *words)
{
    for (guint i = span.start; i < span.end; i++)
        if (token_in(&site->tokens[i], words))
            return true;
    return false;
}

bool span_has_name(const Site *site, Span span, GQuark name)
{
    for (guint i = span.start; i < span.end; i++)
        if (site->tokens[i].name == name)
            return true;
    return false;
}

const char *site_macro_body(const Site *site, const Token *name)
{
    return g_hash_table_lookup(site->workspace->macros, name->text);
}

static void append_expanded(const Site *site, const Token *token, guint depth, GString *text)
{
    const char *body = site_macro_body(site, token);

    if (!body || *body == '(' || depth == MACRO_DEPTH_LIMIT) {
        g_string_append_printf(text, "%s ", token->text);
        return;
    }

    g_autoptr(Source) words = source_lex(LANGUAGE_CUDA, body, site->file->path);
    for (guint i = 0; i < words->count; i++)
        append_expanded(site, &words->tokens[i], depth + 1, text);
}

char *function_specifiers(const Site *site, const Node *function)
{
    GString *text = g_string_new(NULL);

    for (guint i = function->head.start; i < MIN(function->name, function->head.end); i++)
        append_expanded(site, &site->tokens[i], 0, text);
    return g_string_free(text, false);
}

bool is_device_code(const Site *site, const Node *node, bool only)
{
    const Node *function = node_enclosing(node, NODE_FUNCTION);
    g_autofree char *specifiers = function ? function_specifiers(site, function) : NULL;

    /* Libraries have macros such as CUTLASS_DEVICE and CUTE_HOST_DEVICE. */
    return specifiers && text_matches(specifiers, "__global__|__device__|_DEVICE\\b") &&
           !(only && text_matches(specifiers, "__host__|HOST_DEVICE|constexpr"));
}

bool may_have_neighbours(const Site *site, const Node *node)
{
    return node_is_local(node) && !node_is_controlled(node) && node->kind != NODE_LAMBDA &&
           node->kind != NODE_LABEL && node->kind != NODE_DIRECTIVE &&
           node->parent->kind != NODE_CLASS &&
           token_in(&site->tokens[node->span.start] - 1, "; { } :") &&
           token_in(&site->tokens[node->span.end - 1], "; }");
}

bool is_scalar_type_word(const Token *token)
{
    return token_in(token, "bool char short int long signed unsigned float double") ||
           (token->name && text_matches(token->text, "^(u?int(8|16|32|64|ptr)|size|ptrdiff)_t$"));
}

bool is_pointer(const Site *site, const Declarator *declarator)
{
    return span_has_word(site, (Span){declarator->span.start, declarator->name}, "*");
}

bool is_scalar(const Site *site, const Declarator *declarator)
{
    Span shape = {declarator->span.start, declarator->value.start};

    if (declarator->name == SYNTAX_NONE || span_has_word(site, shape, "& && [ ( ..."))
        return false;
    if (is_pointer(site, declarator))
        return true;
    for (guint i = declarator->type.start; i < declarator->type.end; i++)
        if (!is_scalar_type_word(&site->tokens[i]) &&
            !token_in(&site->tokens[i], "const constexpr static inline std ::"))
            return false;
    return true;
}

bool read_initialised_local(const Site *site, const Node *node, Declarator *declarator)
{
    if (node->kind != NODE_VARIABLE || !may_have_neighbours(site, node))
        return false;

    g_autoptr(GArray) declarators = syntax_declarators(site->syntax, node);
    *declarator = g_array_index(declarators, Declarator, 0);
    return declarators->len == 1 && span_length(declarator->value) > 1 &&
           token_is(&site->tokens[declarator->value.start], "=") &&
           !span_has_word(site, node->head, "volatile " WORDS_STORAGE);
}

bool is_pure(const Site *site, Span span)
{
    for (guint i = span.start; i < span.end; i++) {
        const Token *token = &site->tokens[i];
        bool is_call = token_in(token + 1, "( {") && !is_scalar_type_word(token) &&
                       (token->name || token_in(token, ") ] >"));
        const char *macro = site_macro_body(site, token);

        if (is_call || token_in(token, WORDS_CHANGING) || token->kind == TOKEN_DIRECTIVE ||
            (macro && !text_matches(macro, "\\A[\\s(]*[\\d.]\\w*[\\s)]*\\z")))
            return false;
    }
    return true;
}

GArray *site_find_functions(const Site *site, GQuark name)
{
    GArray *functions = g_array_new(false, false, sizeof(Site));

    for (guint i = 0; i < site->workspace->files->len; i++) {
        const UserFile *file = workspace_file(site->workspace, i);

        for (guint j = 0; file->syntax && j < file->syntax->nodes->len; j++) {
            const Node *node = syntax_node(file->syntax, j);
            Site found = {site->workspace,      file, file->syntax,
                          file->source->tokens, node, site->rewrites};

            if (node->kind == NODE_FUNCTION && found.tokens[node->name].name == name)
                g_array_append_val(functions, found);
        }
    }
    return functions;
}

char *function_result_type(const Site *function)
{
    const Node *node = function->node;
    guint start = node->head.start;
    guint end = span_is_empty(node->qualifier) ? node->name : node->qualifier.start;

    while (start < end && token_in(&function->tokens[start], WORDS_STORAGE))
        start++;

    Span type = {start, end};
    if (span_is_empty(type) || !span_is_empty(node->templates) ||
        node->parent->kind == NODE_CLASS ||
        span_has_word(function, type, "auto void ( [ " WORDS_STORAGE))
        return NULL;
    return site_text(function, type);
}
