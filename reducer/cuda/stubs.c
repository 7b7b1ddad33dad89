#include "reducer/cuda/stubs.h"

#include "reducer/cuda/needs.h"
#include "reducer/passes/cuda/pass.h"

/* It returns nothing, so it suits every result type. */
#define STUB "for (;;);"
#define STUB_TOKENS 8

static bool may_shape_types(const Syntax *syntax, const Node *function)
{
    return node_has_word(syntax, function, "constexpr consteval") ||
           (syntax_find(syntax, (Span){function->head.start, function->name}, "auto decltype") !=
                SYNTAX_NONE &&
            !node_has_word(syntax, function, "->"));
}

static bool can_be_stub(const Syntax *syntax, const Node *node)
{
    return node->kind == NODE_FUNCTION && node_is_unit(node) && node->name != SYNTAX_NONE &&
           span_length(node->body) > STUB_TOKENS &&
           syntax->tokens[node->name].zone != ZONE_PRELUDE && !may_shape_types(syntax, node);
}

typedef struct {
    const Syntax *syntax;
    const Facts *facts;
} Order;

/* What is never instantiated comes last of all. */
static guint turn_of(const Order *order, const Node *function)
{
    const char *turn = facts_get(order->facts, FACT_USED, order->syntax->source,
                                 (Span){function->name, function->name + 1}, 0);

    return turn ? g_ascii_strtoull(turn, NULL, 10) : G_MAXUINT;
}

/* The user's code calls libraries more often than they call it. */
static int compare_latest_first(const void *a, const void *b, void *data)
{
    const Order *order = data;
    const Node *one = *(const Node *const *)a, *other = *(const Node *const *)b;
    int by_zone = (order->syntax->tokens[one->name].zone == ZONE_USER) -
                  (order->syntax->tokens[other->name].zone == ZONE_USER);
    guint x = turn_of(order, one), y = turn_of(order, other);

    return by_zone ? by_zone : (x < y) - (x > y);
}

GPtrArray *stubs_candidates(const Syntax *syntax, const Facts *facts)
{
    GPtrArray *functions = g_ptr_array_new();

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (can_be_stub(syntax, node))
            g_ptr_array_add(functions, (void *)node);
    }
    g_ptr_array_sort_with_data(functions, compare_latest_first, &(Order){syntax, facts});
    return functions;
}

static void add_stub(EditList *edits, const Node *function)
{
    edits_replace(edits, span_inside(function->body), STUB);
}

static Source *apply_and_sweep(const CudaTree *tree, EditList *edits)
{
    g_autoptr(Source) edited = edits_apply_all(edits);
    g_autoptr(Syntax) syntax = syntax_parse(edited);
    g_autoptr(Reach) reach = reach_from(syntax, tree->roots);

    return reach_remove_dead(reach, syntax);
}

Source *stubs_apply(const CudaTree *tree, const GPtrArray *functions, guint count)
{
    g_autoptr(EditList) edits = edits_new(tree->syntax->source);

    for (guint i = 0; i < count; i++)
        add_stub(edits, functions->pdata[i]);
    return apply_and_sweep(tree, edits);
}

static bool is_system_code(const Subject *subject, const Node *function)
{
    const Syntax *syntax = ((const CudaTree *)subject->tree)->syntax;
    const Token *name = &syntax->tokens[function->name];

    return name->zone == ZONE_LIBRARY && !(name->flags & TOKEN_OWN) &&
           !(subject->code_matters && node_has_word(syntax, function, "__device__ __global__")) &&
           !source_has_flag(subject->source, function->span, TOKEN_SUSPECT);
}

Source *stubs_shed(const Subject *subject, guint what)
{
    const CudaTree *tree = subject->tree;
    g_autoptr(EditList) edits = edits_new(subject->source);
    View view = {subject, tree, tree->syntax, subject->source, subject->source->tokens, edits};

    if (what & SHED_UNUSED)
        propose_uninstantiated(&view, syntax_node(tree->syntax, 0));
    for (guint i = 0; i < edits->edits->len; i++)
        if (!(what & SHED_DOUBTFUL) && ((Edit *)edits->edits->pdata[i])->odds <= 1)
            edit_abandon(edits->edits->pdata[i]);
    for (guint i = 1; what & SHED_SYSTEM_CODE && i < tree->syntax->nodes->len; i++) {
        const Node *node = syntax_node(tree->syntax, i);

        if (can_be_stub(tree->syntax, node) && is_system_code(subject, node))
            add_stub(edits, node);
    }
    return apply_and_sweep(tree, edits);
}
