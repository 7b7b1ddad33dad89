#include "reducer/cuda/leftovers.h"

#include "reducer/cuda/reach.h"
#include "reducer/hash.h"

static void add_names(GHashTable *names, const Syntax *syntax, Span span)
{
    for (guint i = span.start; i < span.end; i++)
        if (syntax->tokens[i].name)
            g_hash_table_add(names, GUINT_TO_POINTER(syntax->tokens[i].name));
}

static bool has_name(GHashTable *names, const Syntax *syntax, guint index)
{
    return index != SYNTAX_NONE &&
           g_hash_table_contains(names, GUINT_TO_POINTER(syntax->tokens[index].name));
}

static bool declares_only_unused(const Syntax *syntax, const Node *node, GHashTable *used)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(guint));

    syntax_declared_names(syntax, node, names);
    for (guint i = 0; i < names->len; i++)
        if (has_name(used, syntax, g_array_index(names, guint, i)))
            return false;
    return names->len > 0;
}

/* Reads the function backwards, so that `used` holds the names of all that follows. */
static void sweep_function(const Syntax *syntax, const Node *function, guint last, GHashTable *kept,
                           guint8 *is_dead)
{
    g_autoptr(GHashTable) used = g_hash_table_new(NULL, NULL);
    guint read_from = function->span.end;

    for (guint i = last; i > function->index; i--) {
        const Node *node = syntax_node(syntax, i);

        if ((node->kind != NODE_VARIABLE && node->kind != NODE_ALIAS) || node_is_controlled(node) ||
            node->parent->kind == NODE_CLASS || node->span.end > read_from)
            continue;
        add_names(used, syntax, (Span){node->span.end, read_from});
        read_from = node->span.end;
        if ((kept && g_hash_table_contains(kept, node_anchor(syntax, node))) ||
            !declares_only_unused(syntax, node, used))
            continue;
        is_dead[i] = true;
        if (kept)
            read_from = node->span.start;
    }
}

void find_unused_locals(const Syntax *syntax, GHashTable *kept, guint8 *is_dead)
{
    for (guint i = 0; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (node->kind != NODE_FUNCTION || !node->child ||
            syntax->tokens[node->span.start].zone == ZONE_PRELUDE)
            continue;
        while (i + 1 < syntax->nodes->len &&
               syntax_node(syntax, i + 1)->span.start < node->span.end)
            i++;
        sweep_function(syntax, node, i, kept, is_dead);
    }
}

static bool is_using_directive(const Node *node)
{
    return node->kind == NODE_USING && node->name == SYNTAX_NONE && !node_is_local(node);
}

static void revive(const Node *node, guint8 *is_dead)
{
    is_dead[node->index] = false;
    for (node = node->parent; node && is_dead[node->index]; node = node->parent)
        is_dead[node->index] = false;
}

static void *path_of(const Syntax *syntax, const Node *node)
{
    guint64 path = 0;

    for (; node; node = node->parent)
        if (node->name != SYNTAX_NONE)
            path = hash_add(path, syntax->tokens[node->name].name);
    return GSIZE_TO_POINTER(path);
}

/* Keeps the namespaces with live content, and returns their names. */
static GHashTable *keep_filled(const Syntax *syntax, guint8 *is_dead)
{
    GHashTable *filled = g_hash_table_new(NULL, NULL);

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (node->kind == NODE_NAMESPACE || is_using_directive(node))
            is_dead[i] = true;
        else if (!is_dead[i] && node->parent->kind == NODE_NAMESPACE)
            revive(node, is_dead);
    }
    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if ((node->kind == NODE_NAMESPACE && !is_dead[i]) ||
            (node->kind == NODE_ALIAS && token_is(&syntax->tokens[node->head.start], "namespace")))
            add_names(filled, syntax, node->head);
    }
    return filled;
}

/* The names that live code may use as those of namespaces. */
static void add_namespace_names(GHashTable *named, const Syntax *syntax, const guint8 *is_dead)
{
    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);
        bool is_about_namespaces = node->kind != NODE_NAMESPACE &&
                                   syntax_find(syntax, node->head, "namespace") != SYNTAX_NONE;

        if (is_dead[i] || node->kind == NODE_NAMESPACE)
            continue;
        if (is_about_namespaces)
            add_names(named, syntax, node->span);
        if (node->parent->kind != NODE_NAMESPACE && node->parent->kind != NODE_ROOT)
            continue;
        for (guint j = node->span.start; j < node->span.end; j++)
            if (token_is(&syntax->tokens[j + 1], "::"))
                add_names(named, syntax, (Span){j, j + 1});
    }
}

void find_empty_namespaces(const Syntax *syntax, guint8 *is_dead)
{
    g_autoptr(GHashTable) filled = keep_filled(syntax, is_dead);
    g_autoptr(GHashTable) named = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) opened = g_hash_table_new(NULL, NULL);

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);
        guint last = node->head.end - 1;

        /* A name that no namespace here has belongs to a header that is not expanded. */
        if (is_using_directive(node) &&
            (has_name(filled, syntax, last) || syntax->tokens[last].zone == ZONE_USER))
            revive(node, is_dead);
    }
    add_namespace_names(named, syntax, is_dead);
    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (node->kind != NODE_NAMESPACE || !g_hash_table_add(opened, path_of(syntax, node)))
            continue;
        /* Only the first opening of a namespace need say that it is inline. */
        if (has_name(named, syntax, node->name) ||
            (token_is(&syntax->tokens[node->head.start], "inline") &&
             has_name(filled, syntax, node->name)))
            revive(node, is_dead);
    }
}
