/* Goes outwards from the culprit lines: what is on them and around them, then what these name, then
 * the other statements of the same blocks. */
#include "triage/sites.h"

typedef struct {
    const Workspace *workspace;
    GArray *sites;
    GHashTable *seen; /* of Node */
} Walk;

static void add_site(Walk *walk, const UserFile *file, const Node *node)
{
    Site site = {walk->workspace, file, file->syntax, file->source->tokens, node};

    if (node->kind != NODE_ROOT && g_hash_table_add(walk->seen, (void *)node))
        g_array_append_val(walk->sites, site);
}

static void add_places(Walk *walk, const GPtrArray *places)
{
    for (guint i = 0; i < places->len; i++) {
        const Place *place = places->pdata[i];
        const UserFile *file = workspace_find(walk->workspace, place->path);
        Span line = file && file->syntax ? user_file_line(file, place->line) : (Span){0, 0};

        for (guint token = line.start; token < line.end; token++)
            for (const Node *node = syntax_node_at(file->syntax, token); node; node = node->parent)
                add_site(walk, file, node);
    }
}

/* The names in the sites so far; of one that holds others, only those in its head. */
static GHashTable *names_used(const GArray *sites)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < sites->len; i++) {
        const Site *site = &g_array_index(sites, Site, i);
        Span span = site->node->child ? site->node->head : site->node->span;

        for (guint token = span.start; token < span.end; token++)
            if (site->tokens[token].name)
                g_hash_table_add(names, GUINT_TO_POINTER(site->tokens[token].name));
    }
    return names;
}

static bool declares_one_of(const Syntax *syntax, const Node *node, GHashTable *names)
{
    g_autoptr(GArray) declared = g_array_new(false, false, sizeof(guint));

    syntax_declared_names(syntax, node, declared);
    for (guint i = 0; i < declared->len; i++)
        if (g_hash_table_contains(
                names, GUINT_TO_POINTER(syntax->tokens[g_array_index(declared, guint, i)].name)))
            return true;
    return false;
}

/* Adds the declarations of `names` that the sites can see; or with NULL, everything. */
static void add_declarations(Walk *walk, GHashTable *names)
{
    for (guint i = 0; i < walk->workspace->files->len; i++) {
        const UserFile *file = workspace_file(walk->workspace, i);

        for (guint j = 0; file->syntax && j < file->syntax->nodes->len; j++) {
            const Node *node = syntax_node(file->syntax, j);
            bool is_visible =
                !node_is_local(node) || g_hash_table_contains(walk->seen, node->parent);

            if (!names || (is_visible && declares_one_of(file->syntax, node, names)))
                add_site(walk, file, node);
        }
    }
}

static void add_statements_within(Walk *walk)
{
    for (guint i = 0; i < walk->sites->len; i++) {
        Site site = g_array_index(walk->sites, Site, i);

        for (const Node *child = site.node->child; child && node_is_local(child);
             child = child->next)
            add_site(walk, site.file, child);
    }
}

GArray *sites_find(const Workspace *workspace, Reach reach)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    Walk walk = {workspace, g_array_new(false, false, sizeof(Site)), seen};

    add_places(&walk, workspace->reduction->culprits);
    add_places(&walk, workspace->reduction->needed);

    g_autoptr(GHashTable) names = names_used(walk.sites);
    add_declarations(&walk, names);
    add_statements_within(&walk);
    if (reach == REACH_ANYWHERE)
        add_declarations(&walk, NULL);
    return walk.sites;
}

static bool overlaps_any(const Rewrite *rewrite, const GPtrArray *others)
{
    for (guint i = 0; i < others->len; i++)
        if (rewrites_overlap(rewrite, others->pdata[i]))
            return true;
    return false;
}

GPtrArray *sites_propose(const GArray *sites, Proposer propose, guint limit)
{
    GPtrArray *kept = g_ptr_array_new_with_free_func((GDestroyNotify)rewrite_free);

    for (guint i = 0; i < sites->len && kept->len < limit; i++) {
        g_autoptr(GPtrArray) proposed = g_ptr_array_new();
        Site site = g_array_index(sites, Site, i);

        site.rewrites = proposed;
        propose(&site);
        for (guint j = 0; j < proposed->len; j++) {
            if (kept->len < limit && !overlaps_any(proposed->pdata[j], kept))
                g_ptr_array_add(kept, proposed->pdata[j]);
            else
                rewrite_free(proposed->pdata[j]);
        }
    }
    return kept;
}
