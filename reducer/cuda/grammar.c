/* CUDA C++ for the search: its passes, its sweep, and what its tokens weigh. */
#include "reducer/passes/cuda/pass.h"

static void visit_nodes(const Subject *subject, EditList *edits,
                        void (*propose)(const View *view, const Node *node))
{
    const CudaTree *tree = subject->tree;
    View view = {subject, tree, tree->syntax, subject->source, subject->source->tokens, edits};

    for (guint i = 0; i < tree->syntax->nodes->len; i++) {
        const Node *node = syntax_node(tree->syntax, i);

        if (i == 0 || is_editable(&view, node->span.start))
            propose(&view, node);
    }
}

#define PASS(function, ...)                                                                        \
    static void run_##function(const Subject *subject, EditList *edits)                            \
    {                                                                                              \
        visit_nodes(subject, edits, propose_##function);                                           \
    }
#include "reducer/passes/cuda/passes.def"
#undef PASS

static const Pass passes[] = {
#define PASS(function, name, ...) {name, run_##function, __VA_ARGS__},
#include "reducer/passes/cuda/passes.def"
#undef PASS
};

static void *parse(const Source *source)
{
    return cuda_tree_new(source);
}

static void free_tree(void *tree)
{
    cuda_tree_free(tree);
}

static Source *sweep(const Subject *base, const Source *edited)
{
    g_autoptr(Syntax) syntax = syntax_parse(edited);
    g_autoptr(Reach) reach = reach_from(syntax, ((const CudaTree *)base->tree)->roots);

    return reach_remove_dead(reach, syntax);
}

/* A token is 4. A name ties the code to a declaration, and a template or a launch stands in the way
 * of other passes, so each is worth a little text to be rid of. */
static guint weigh(const Token *token)
{
    guint weight = 4 * token_size(token);

    if (token->kind == TOKEN_KEYWORD)
        return weight + (token_is(token, "template") ? 24 : token_in(token, "auto return") ? 3 : 0);
    if (token->kind == TOKEN_STRING)
        return weight + 1;
    return weight + (token->name ? 2 : token_is(token, "{") ? 4 : token_is(token, "<<<") ? 8 : 0);
}

/* A name's share of what was reached through it, were all its mentions to go. */
static void estimate(const Subject *subject, EditList *edits)
{
    const CudaTree *tree = subject->tree;
    const Source *source = subject->source;
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autofree double *before = g_new0(double, source->count + 1);

    for (guint i = 0; i < source->count; i++)
        if (tree->reach->wakes[i])
            g_hash_table_insert(reached, GUINT_TO_POINTER(source->tokens[i].name),
                                GUINT_TO_POINTER(tree->reach->wakes[i]));
    for (guint i = 0; i < source->count; i++) {
        GQuark name = source->tokens[i].name;
        guint size =
            name ? GPOINTER_TO_UINT(g_hash_table_lookup(reached, GUINT_TO_POINTER(name))) : 0;
        guint users = size ? MAX(tree_mentions(tree, name)->len, 2) - 1 : 1;

        before[i + 1] = before[i] + 5.0 * size / users;
    }
    for (guint i = 0; i < edits->edits->len; i++) {
        Edit *edit = edits->edits->pdata[i];
        double orphans = 0;

        for (guint j = 0; j < edit->splices->len && !edit->moves_code; j++)
            orphans += before[edit_splice_at(edit, j)->span.end] -
                       before[edit_splice_at(edit, j)->span.start];
        edit->orphans += (guint)MIN(orphans, 5.0 * source->count);
    }
}

const Grammar cuda_grammar = {
    passes,   G_N_ELEMENTS(passes),      parse, free_tree, sweep, weigh,
    estimate, .sweep_is_optional = true,
};
