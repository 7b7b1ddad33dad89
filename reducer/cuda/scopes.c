#include "reducer/cuda/scopes.h"

#define QUALIFIER_LIMIT 16

static void scope_free(void *data)
{
    Scope *scope = data;

    g_hash_table_unref(scope->children);
    g_ptr_array_unref(scope->visible);
    g_free(scope);
}

static Scope *add_scope(Scopes *scopes, Scope *parent, guint opened_at)
{
    Scope *scope = g_new(Scope, 1);

    *scope = (Scope){scopes->all->len, opened_at, parent, g_hash_table_new(NULL, NULL),
                     g_ptr_array_new()};
    g_ptr_array_add(scope->visible, scope);
    g_ptr_array_add(scopes->all, scope);
    return scope;
}

static Scope *child_of(const Scope *scope, GQuark name)
{
    Scope *child = NULL;

    for (guint i = 0; !child && i < scope->visible->len; i++)
        child = g_hash_table_lookup(((Scope *)scope->visible->pdata[i])->children,
                                    GUINT_TO_POINTER(name));
    return child;
}

/* The namespace that the name at `index` means, with the qualifiers before it. */
static Scope *resolve(const Scopes *scopes, const Scope *from, guint index, guint depth)
{
    const Token *name = &scopes->syntax->tokens[index];

    if (token_is(name - 1, "::") && name[-2].name && depth < QUALIFIER_LIMIT) {
        const Scope *outer = resolve(scopes, from, index - 2, depth + 1);

        if (outer)
            return child_of(outer, name->name);
    }
    /* In `T ::a::b`, the name before the colons may be no qualifier at all. */
    if (token_is(name - 1, "::"))
        return child_of(scopes->all->pdata[0], name->name);
    for (; from; from = from->parent) {
        Scope *found = child_of(from, name->name);

        if (found && found->opened_at < index)
            return found;
    }
    return NULL;
}

const Scope *scopes_qualifier(const Scopes *scopes, const Scope *from, guint index)
{
    const Token *name = &scopes->syntax->tokens[index];
    guint colons = index - 1 - token_is(name - 1, "template");

    if (index == 0 || !token_is(scopes->syntax->tokens + (int)colons, "::"))
        return NULL;

    const Token *before = scopes->syntax->tokens + (int)colons - 1;
    const Scope *named = before->name ? resolve(scopes, from, colons - 1, 0) : NULL;
    bool may_be_global =
        !(before->name || token_in(before, "> )")) || (before[1].flags & TOKEN_SPACED);
    return named ? named : may_be_global ? scopes->all->pdata[0] : NULL;
}

static Scope *open_namespace(Scopes *scopes, Scope *scope, const Node *node)
{
    const Syntax *syntax = scopes->syntax;
    bool is_inline = false;

    for (guint i = node->head.start; i < node->head.end; i = syntax_skip(syntax, i)) {
        void *name = GUINT_TO_POINTER(syntax->tokens[i].name);

        is_inline |= token_is(&syntax->tokens[i], "inline");
        if (!name)
            continue;
        if (!g_hash_table_contains(scope->children, name))
            g_hash_table_insert(scope->children, name,
                                is_inline ? scope : add_scope(scopes, scope, i));
        scope = g_hash_table_lookup(scope->children, name);
    }
    return scope;
}

static void make_visible(const Scopes *scopes, const Scope *in, const Scope *nominated)
{
    for (guint i = 0; i < scopes->all->len; i++) {
        GPtrArray *visible = ((Scope *)scopes->all->pdata[i])->visible;

        for (guint j = 0; g_ptr_array_find(visible, in, NULL) && j < nominated->visible->len; j++)
            if (!g_ptr_array_find(visible, nominated->visible->pdata[j], NULL))
                g_ptr_array_add(visible, nominated->visible->pdata[j]);
    }
}

/* A directive or alias within a function counts for the whole namespace around it. */
static void read_node(Scopes *scopes, const Node *node)
{
    const Token *first = &scopes->syntax->tokens[node->head.start];
    Scope *scope = scopes->of_node[node->parent->index];
    bool is_directive = node->kind == NODE_USING && node->name == SYNTAX_NONE;
    bool is_alias =
        node->kind == NODE_ALIAS && token_is(first, "namespace") && node->name != SYNTAX_NONE;
    Scope *named = is_directive || is_alias ? resolve(scopes, scope, node->span.end - 2, 0) : NULL;

    scopes->of_node[node->index] =
        node->kind == NODE_NAMESPACE ? open_namespace(scopes, scope, node) : scope;
    if (named && is_directive)
        make_visible(scopes, scope, named);
    else if (named)
        g_hash_table_insert(scope->children,
                            GUINT_TO_POINTER(scopes->syntax->tokens[node->name].name), named);
}

Scopes *scopes_new(const Syntax *syntax)
{
    Scopes *scopes = g_new(Scopes, 1);

    *scopes = (Scopes){syntax, g_ptr_array_new_with_free_func(scope_free),
                       g_new(Scope *, syntax->nodes->len)};
    scopes->of_node[0] = add_scope(scopes, NULL, 0);
    for (guint i = 1; i < syntax->nodes->len; i++)
        read_node(scopes, syntax_node(syntax, i));
    return scopes;
}

void scopes_free(Scopes *scopes)
{
    g_ptr_array_unref(scopes->all);
    g_free(scopes->of_node);
    g_free(scopes);
}
