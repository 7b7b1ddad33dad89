#include "reducer/cuda/roots.h"

#include "reducer/cuda/needs.h"
#include "reducer/cuda/reach.h"

static bool is_in_namespace(const Node *node)
{
    return node_is_unit(node) && !node_class(node) && node->kind != NODE_DIRECTIVE;
}

/* Device code is generated for it though nothing names it. */
static bool is_emitted(const Syntax *syntax, const Node *node)
{
    if (node->kind == NODE_INSTANTIATION)
        return !token_is(&syntax->tokens[node->span.start], "extern");
    if (span_length(node->templates) > 3)
        return false;
    if (node->kind == NODE_VARIABLE)
        return node_has_word(syntax, node, "__device__ __constant__ __managed__") &&
               !node_has_word(syntax, node, "extern constexpr const");
    return node_is_kernel(syntax, node) && !span_is_empty(node->body);
}

static bool lies_within(const Syntax *syntax, const Node *node, RootsExtent extent)
{
    const Token *first = &syntax->tokens[node->span.start];

    if (first->zone == ZONE_PRELUDE)
        return false;
    return extent == ROOTS_ALL || (extent >= ROOTS_OWN && first->flags & TOKEN_OWN) ||
           (extent >= ROOTS_USER && (first->zone == ZONE_USER || is_emitted(syntax, node))) ||
           source_has_flag(syntax->source, node->span, TOKEN_SUSPECT);
}

GPtrArray *roots_within(const Syntax *syntax, RootsExtent extent)
{
    GPtrArray *roots = g_ptr_array_new();

    for (guint i = 1; i < syntax->nodes->len; i++)
        if (is_in_namespace(syntax_node(syntax, i)) &&
            lies_within(syntax, syntax_node(syntax, i), extent))
            g_ptr_array_add(roots, syntax->nodes->pdata[i]);
    return roots;
}

GPtrArray *roots_of_everything(const Syntax *syntax)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(NULL, NULL);
    g_autoptr(Reach) reach = reach_everything(syntax, 1 << ZONE_USER | 1 << ZONE_LIBRARY, anchors);
    GPtrArray *roots = g_ptr_array_new();
    const Node *top = NULL; /* the declaration that the walk is in, until it is listed */

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (!node_is_unit(node) || node->kind == NODE_DIRECTIVE)
            continue;
        top = is_in_namespace(node) ? node : top;
        if (top && (reach->is_dead[i] || (node == top && node_stands_alone(syntax, node))))
            g_ptr_array_add(roots, (void *)g_steal_pointer(&top));
    }
    return roots;
}

GPtrArray *roots_reached_from_others(const Syntax *syntax)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(NULL, NULL);
    g_autoptr(Reach) reach = reach_everything(syntax, 1 << ZONE_USER | 1 << ZONE_LIBRARY, anchors);
    g_autoptr(GPtrArray) all = roots_within(syntax, ROOTS_ALL);
    GPtrArray *others = g_ptr_array_new();

    for (guint i = 0; i < all->len; i++) {
        const Node *node = all->pdata[i];

        if (!reach->is_dead[node->index] && !node_stands_alone(syntax, node))
            g_ptr_array_add(others, (void *)node);
    }
    return others;
}

static void add_anchors(GHashTable *anchors, const Syntax *syntax, const Node *node)
{
    g_hash_table_add(anchors, node_anchor(syntax, node));
    for (const Node *member = node->child; member && node->kind == NODE_CLASS;
         member = member->next)
        add_anchors(anchors, syntax, member);
}

Source *roots_closure(const Syntax *syntax, const GPtrArray *roots, bool keeps_assertions)
{
    g_autoptr(GHashTable) anchors = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < roots->len; i++)
        add_anchors(anchors, syntax, roots->pdata[i]);

    g_autoptr(Reach) reach = reach_from_only(syntax, anchors, keeps_assertions);
    return reach_remove_dead(reach, syntax);
}
