#include "reducer/cuda/clang_view.h"

static void respell(GPtrArray *view, guint index, char *text)
{
    g_free(view->pdata[index]);
    view->pdata[index] = text;
}

static void hide(GPtrArray *view, Span span)
{
    for (guint i = span.start; i < span.end; i++)
        respell(view, i, g_strdup(""));
}

/* C++ has no launches, and clang allows attributes in fewer places than gcc and nvcc do. */
static bool troubles_clang(const Token *token)
{
    return token_is(token, "<<<") || token_is(token, "__host__") || token_is(token, "__device__") ||
           token_is(token, "__tile__") ||
           (token_is(token, "[") && token_is(token + 1, "[") &&
            strstr(token[2].text, "nodiscard")) ||
           (token_is(token, "__noinline__") && !token_in(token + 1, ") ,"));
}

/* gcc's `S<T, __integer_pack(N)...>` is clang's `__make_integer_seq<S, T, (N)>`. */
static void respell_integer_pack(GPtrArray *view, const Syntax *syntax, guint pack)
{
    const Token *tokens = syntax->tokens;
    guint dots = syntax_skip(syntax, pack + 1);
    guint open = token_is(&tokens[dots], "...") && token_is(&tokens[dots + 1], ">")
                     ? syntax->partners[dots + 1]
                     : SYNTAX_NONE;

    if (open == SYNTAX_NONE || open == 0)
        return;
    respell(view, open - 1,
            g_strconcat(open + 1 == pack ? "__make_index_seq<" : "__make_integer_seq<",
                        tokens[open - 1].text, NULL));
    respell(view, open, g_strdup(","));
    hide(view, (Span){pack, pack + 1});
    hide(view, (Span){dots, dots + 1});
}

/* libclang lists the instantiations of functions, but not those of classes. So each instantiation
 * of a class is made to instantiate a function, whose argument is the id of the class's name. */
static void mark_class_template(GPtrArray *view, const Syntax *syntax, const Node *class)
{
    const Token *name = &syntax->tokens[class->name];

    respell(view, class->body.start,
            g_strdup_printf("{ static_assert(__instantiated<%uu + 0 * sizeof(%s *)>(), \"\");",
                            name->id, name->text));
}

bool clang_view_watches(const Syntax *syntax, const Node *node)
{
    return node->kind == NODE_CLASS && node->name != SYNTAX_NONE && !span_is_empty(node->body) &&
           span_length(node->templates) > 3 && span_is_empty(node->qualifier) &&
           syntax->tokens[node->name].zone == ZONE_LIBRARY;
}

/* `int` for each type and 2 for each value. NULL where a parameter is itself a template. */
static char *plain_arguments(const Syntax *syntax, Span list)
{
    g_autoptr(GArray) parameters = syntax_split(syntax, span_inside(list), ",");
    g_autoptr(GString) arguments = g_string_new(NULL);

    for (guint i = 0; i < parameters->len; i++) {
        Span parameter = g_array_index(parameters, Span, i);
        const Token *first = &syntax->tokens[parameter.start];
        bool is_type = token_in(first, "class typename") && !token_in(first + 2, ":: <");
        const char *value = token_is(first, "bool") ? "true" : "2";

        if (token_is(first, "template"))
            return NULL;
        if (syntax_find(syntax, parameter, "=") != SYNTAX_NONE)
            break;
        g_string_append_printf(arguments, "%s%s", i ? ", " : "", is_type ? "int" : value);
    }
    return g_string_free(g_steal_pointer(&arguments), FALSE);
}

static GHashTable *count_names(const Syntax *syntax)
{
    GHashTable *counts = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < syntax->source->count; i++) {
        void *name = GUINT_TO_POINTER(syntax->tokens[i].name);
        guint count = GPOINTER_TO_UINT(g_hash_table_lookup(counts, name));

        g_hash_table_insert(counts, name, GUINT_TO_POINTER(count + 1));
    }
    return counts;
}

/* The errors in a template that nothing uses stay unseen, until someone adds a use. */
static void instantiate_unused(GPtrArray *view, const Syntax *syntax)
{
    g_autoptr(GHashTable) counts = count_names(syntax);

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);
        bool is_in_namespace =
            node->parent->kind == NODE_ROOT || node->parent->kind == NODE_NAMESPACE;

        if (!is_in_namespace || span_length(node->templates) <= 3 || span_is_empty(node->body) ||
            node->name == SYNTAX_NONE || !span_is_empty(node->qualifier) ||
            syntax->tokens[node->name].zone == ZONE_PRELUDE ||
            g_hash_table_lookup(counts, GUINT_TO_POINTER(syntax->tokens[node->name].name)) !=
                GUINT_TO_POINTER(1))
            continue;

        const char *name = syntax->tokens[node->name].text;
        const char *last = syntax->tokens[node->span.end - 1].text;
        g_autofree char *arguments =
            plain_arguments(syntax, syntax_group(syntax, node->templates.start + 1, "<"));
        if (arguments && node->kind == NODE_FUNCTION)
            respell(view, node->span.end - 1,
                    g_strdup_printf("%s auto __use_%s = &%s<%s>;", last, name, name, arguments));
        else if (arguments && node->kind == NODE_CLASS)
            respell(view, node->span.end - 1,
                    g_strdup_printf("%s template struct %s<%s>;", last, name, arguments));
    }
}

GPtrArray *clang_view_new(const Syntax *syntax, bool instantiates)
{
    GPtrArray *view = g_ptr_array_new_with_free_func(g_free);

    g_ptr_array_set_size(view, (int)syntax->source->count);
    for (guint i = 0; i < syntax->source->count; i++) {
        const Token *token = &syntax->tokens[i];

        if (troubles_clang(token))
            hide(view, (Span){i, syntax_skip(syntax, i)});
        else if (token_in(token, "__global__ __tile_global__"))
            respell(view, i, g_strdup("__attribute__((annotate(\"kernel\")))"));
        else if (token_is(token, "__integer_pack"))
            respell_integer_pack(view, syntax, i);
    }
    for (guint i = 1; i < syntax->nodes->len; i++)
        if (clang_view_watches(syntax, syntax_node(syntax, i)))
            mark_class_template(view, syntax, syntax_node(syntax, i));
    if (instantiates)
        instantiate_unused(view, syntax);
    return view;
}
