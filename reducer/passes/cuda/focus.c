/* The first guesses. Each keeps some code that the evidence points at, and the chain of statements
 * that instantiates it; all else goes in one edit. */
#include "reducer/cuda/needs.h"
#include "reducer/passes/cuda/removal.h"

typedef struct {
    const View *view;
    guint8 *is_hot;   /* for each node: it holds something to keep */
    GPtrArray *queue; /* of the hot declarations */
} Focus;

static bool needs_no_user(const View *view, const Node *unit)
{
    return unit->kind == NODE_FUNCTION && !node_class(unit) &&
           node_stands_alone(view->syntax, unit);
}

static void heat(Focus *focus, const Node *node)
{
    for (; node->parent && !focus->is_hot[node->index]; node = node->parent) {
        focus->is_hot[node->index] = true;
        if (!node_is_local(node) && name_of(focus->view, node) && node->kind != NODE_NAMESPACE)
            g_ptr_array_add(focus->queue, (void *)node);
    }
}

/* Where some users are hot already, those are the ones. */
static void heat_users(Focus *focus, const Node *unit)
{
    const View *view = focus->view;
    const GArray *mentions = tree_mentions(view->tree, name_of(view, unit));

    for (guint i = 0; i < mentions->len; i++)
        if (view->tokens[index_at(mentions, i)].flags & TOKEN_SUSPECT &&
            focus->is_hot[syntax_node_at(view->syntax, index_at(mentions, i))->index] &&
            !span_has(unit->span, index_at(mentions, i)))
            return;
    for (guint i = 0; i < mentions->len; i++)
        if (view->tokens[index_at(mentions, i)].zone != ZONE_PRELUDE)
            heat(focus, syntax_node_at(view->syntax, index_at(mentions, i)));
}

/* Declarations are left for the sweep, which knows whether they are still used. */
static void cut_statements(const Focus *focus, Edit *edit, const Node *parent)
{
    for (const Node *node = parent->child; node; node = node->next) {
        bool declares = node->kind >= NODE_CLASS && node->kind <= NODE_USING;

        if (focus->is_hot[node->index])
            cut_statements(focus, edit, node);
        else if (!declares && node->kind != NODE_LAMBDA && !is_final_return(focus->view, node) &&
                 node->kind != NODE_LABEL)
            remove_node(focus->view, edit, node);
    }
}

static bool goes_whole(const Focus *focus, const Node *node)
{
    const View *view = focus->view;

    if (focus->is_hot[node->index] || outermost(node) != node || node->kind == NODE_NAMESPACE)
        return false;
    if (view->tree->reach->is_dead[node->index] || node->kind == NODE_INSTANTIATION)
        return true;
    return needs_no_user(view, node) && (node_is_kernel(view->syntax, node) ||
                                         tree_mentions(view->tree, name_of(view, node))->len == 1);
}

/* Device code near the suspects may be what brings the failure about. */
static bool loses_statements(const Focus *focus, const Node *function, bool cuts_near_suspects)
{
    const View *view = focus->view;

    if (!focus->is_hot[function->index])
        return !has(view, function->head, "__global__ __device__ constexpr");
    return holds_suspect(view, function->body)
               ? cuts_near_suspects
               : !has(view, function->head, "__global__ __device__");
}

static void guess(const Focus *focus, bool cuts_near_suspects)
{
    const View *view = focus->view;
    Edit *edit = edits_add(view->edits);

    edit->is_guess = true;
    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *node = syntax_node(view->syntax, i);

        if (view->tokens[node->span.start].zone != ZONE_USER || node->kind == NODE_DIRECTIVE)
            continue;
        if (goes_whole(focus, node))
            remove_node(view, edit, node);
        else if (node->kind == NODE_FUNCTION && loses_statements(focus, node, cuts_near_suspects))
            cut_statements(focus, edit, node);
    }
}

static void guess_from(const View *view, bool from_kernels)
{
    g_autofree guint8 *is_hot = g_new0(guint8, view->syntax->nodes->len);
    g_autoptr(GPtrArray) queue = g_ptr_array_new();
    Focus focus = {view, is_hot, queue};

    for (guint i = 0; !from_kernels && i < view->source->count; i++)
        if (view->tokens[i].flags & TOKEN_SUSPECT && view->tokens[i].zone != ZONE_PRELUDE)
            heat(&focus, syntax_node_at(view->syntax, i));
    for (guint i = 0; from_kernels && i < view->syntax->nodes->len; i++)
        if (node_is_kernel(view->syntax, syntax_node(view->syntax, i)))
            heat(&focus, syntax_node(view->syntax, i));
    if (queue->len == 0)
        return;
    for (guint i = 0; i < queue->len; i++)
        if (!needs_no_user(view, queue->pdata[i]))
            heat_users(&focus, queue->pdata[i]);
    guess(&focus, false);
    if (!from_kernels)
        guess(&focus, true);
}

void propose_focus(const View *view, const Node *node)
{
    if (node->kind != NODE_ROOT || !view->subject->is_first)
        return;
    guess_from(view, false);
    if (view->subject->code_matters)
        guess_from(view, true);
}
