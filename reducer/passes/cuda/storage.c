/* Where the failure lies in how much memory a variable takes, its type and all the code that works
 * on it can go. Offers to leave its bytes alone, and to make one array of two such. */
#include "reducer/passes/cuda/removal.h"

static guint64 largest_size(const View *view, guint name)
{
    guint64 largest = 0;
    const char *size;

    for (guint which = 0; (size = nth_fact(view, FACT_SIZE, only(name), which)); which++)
        largest = MAX(largest, g_ascii_strtoull(size, NULL, 10));
    return largest;
}

/* The optimiser drops shared memory that nothing touches. */
static void add_bytes(const View *view, GArray *tokens, const Node *variable, guint64 size)
{
    bool is_shared = has(view, variable->head, "__shared__");
    const char *name = view->tokens[variable->name].text;
    g_autofree char *rest =
        is_shared ? g_strdup_printf("[%" G_GUINT64_FORMAT "]; %s[threadIdx.x] = 0;", size, name)
                  : g_strdup_printf("[%" G_GUINT64_FORMAT "];", size);

    tokens_add_text(tokens, view->source,
                    is_shared ? "__shared__ volatile char" : "__constant__ char");
    tokens_add_span(tokens, view->source, only(variable->name));
    tokens_add_text(tokens, view->source, rest);
}

/* What comes after it in its function stays, as far as it does not use the variable. */
static Edit *offer_bytes(const View *view, const Node *variable, guint64 size, const Node *absorbed)
{
    Edit *edit = edit_about(view, variable->name, absorbed ? view->tokens[absorbed->name].id : 0);
    g_autoptr(GPtrArray) going = g_ptr_array_new();

    add_bytes(view, edit_splice(edit, variable->span), variable, size);
    g_ptr_array_add(going, (void *)variable);
    if (absorbed)
        g_ptr_array_add(going, (void *)absorbed);
    remove_all_with_users(view, edit, going);
    edit->moves_code = true;
    return edit;
}

static void offer_as_whole_body(const View *view, const Node *function, const Node *variable,
                                guint64 size)
{
    Edit *edit = edit_about(view, variable->name, 1);

    add_bytes(view, edit_splice(edit, span_inside(function->body)), variable, size);
    edit->moves_code = true;
    edit->odds = 2;
    edit->is_guess = holds_suspect(view, function->head);
}

static bool takes_memory(const View *view, const Node *node)
{
    return node->kind == NODE_VARIABLE && node->name != SYNTAX_NONE &&
           has(view, node->head, node_is_local(node) ? "__shared__" : "__constant__") &&
           !has(view, node->head, "extern ,") && largest_size(view, node->name) > 0;
}

void propose_storage(const View *view, const Node *node)
{
    if (!view->subject->code_matters || !takes_memory(view, node))
        return;

    const Node *function = function_around(node), *next = node->next;
    guint64 size = largest_size(view, node->name);
    if (!has(view, node->head, "char"))
        offer_bytes(view, node, size, NULL);
    while (next && !takes_memory(view, next))
        next = next->next;
    if (next)
        offer_bytes(view, node, size + largest_size(view, next->name), next);
    if (function && !returns_value(view, function))
        offer_as_whole_body(view, function, node, size);
}
