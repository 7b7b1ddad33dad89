/* CUDA C++ for the search: its passes, its sweep, and what its tokens weigh. */
#include "reducer/cuda/estimate.h"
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

static Source *sweep_gently(const Subject *base, const Source *edited)
{
    return cuda_prune(edited, ~base->zones, ((const CudaTree *)base->tree)->roots);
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

const Grammar cuda_grammar = {
    passes, G_N_ELEMENTS(passes), parse, free_tree, sweep, weigh, cuda_estimate, sweep_gently,
};
