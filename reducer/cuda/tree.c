#include "reducer/cuda/tree.h"

static const guint all_zones = 1 << ZONE_USER | 1 << ZONE_LIBRARY | 1 << ZONE_PRELUDE;

static void index_mentions(CudaTree *tree)
{
    const Source *source = tree->syntax->source;
    gint64 library_lead = 0;

    for (guint i = 0; i < source->count; i++) {
        void *name = GUINT_TO_POINTER(source->tokens[i].name);
        GArray *mentions = name ? g_hash_table_lookup(tree->mentions, name) : NULL;

        tree->has_suspects |= source->tokens[i].flags & TOKEN_SUSPECT;
        library_lead +=
            (source->tokens[i].zone == ZONE_LIBRARY) - (source->tokens[i].zone == ZONE_USER);
        if (name && !mentions) {
            mentions = g_array_new(FALSE, FALSE, sizeof(guint));
            g_hash_table_insert(tree->mentions, name, mentions);
        }
        if (name)
            g_array_append_val(mentions, i);
    }
    tree->has_library = library_lead > 0;
}

static void index_declarations(CudaTree *tree)
{
    const Syntax *syntax = tree->syntax;
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        g_array_set_size(names, 0);
        if (!node_is_local(node) || node->parent->kind == NODE_CLASS)
            syntax_declared_names(syntax, node, names);
        for (guint j = 0; j < names->len; j++) {
            void *name = GUINT_TO_POINTER(syntax->tokens[g_array_index(names, guint, j)].name);
            GPtrArray *nodes = g_hash_table_lookup(tree->declarations, name);

            if (!nodes) {
                nodes = g_ptr_array_new();
                g_hash_table_insert(tree->declarations, name, nodes);
            }
            g_ptr_array_add(nodes, (void *)node);
        }
    }
}

CudaTree *cuda_tree_new(const Source *source)
{
    CudaTree *tree = g_new0(CudaTree, 1);

    tree->syntax = syntax_parse(source);
    tree->mentions = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);
    tree->declarations = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
    tree->roots = g_hash_table_new(NULL, NULL);
    tree->reach = reach_everything(tree->syntax, all_zones & ~(1U << ZONE_PRELUDE), tree->roots);
    index_mentions(tree);
    index_declarations(tree);
    return tree;
}

void cuda_tree_free(CudaTree *tree)
{
    syntax_free(tree->syntax);
    g_hash_table_unref(tree->mentions);
    g_hash_table_unref(tree->declarations);
    g_hash_table_unref(tree->roots);
    reach_free(tree->reach);
    g_free(tree);
}

const GArray *tree_mentions(const CudaTree *tree, GQuark name)
{
    static const GArray none = {0};
    const GArray *mentions = g_hash_table_lookup(tree->mentions, GUINT_TO_POINTER(name));

    return mentions ? mentions : &none;
}

const GPtrArray *tree_declarations(const CudaTree *tree, GQuark name)
{
    static const GPtrArray none = {0};
    const GPtrArray *nodes = g_hash_table_lookup(tree->declarations, GUINT_TO_POINTER(name));

    return nodes ? nodes : &none;
}

Source *cuda_prune(const Source *source, guint zones, GHashTable *kept)
{
    g_autoptr(Syntax) syntax = syntax_parse(source);
    g_autoptr(GHashTable) roots = g_hash_table_new(NULL, NULL);

    g_autoptr(GList) anchors = kept ? g_hash_table_get_keys(kept) : NULL;

    for (const GList *anchor = anchors; anchor; anchor = anchor->next)
        g_hash_table_add(roots, anchor->data);
    reach_free(reach_everything(syntax, all_zones & ~zones, roots));

    g_autoptr(Reach) reach = reach_from(syntax, roots);
    return reach_remove_dead(reach, syntax);
}
