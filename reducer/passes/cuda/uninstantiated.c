/* Names reach far more of a library than the program does. libclang knows which functions and class
 * templates it really reaches, so the others can lose their bodies in one guess, and the sweep
 * takes what only those bodies named. Their declarations stay, and with them the result of every
 * overload resolution. */
#include "reducer/cuda/clang_view.h"
#include "reducer/passes/cuda/queries.h"

/* A type can depend on these without any call that libclang shows. It does list each instantiation.
 */
static bool may_shape_types(const View *view, const Node *function)
{
    for (const Node *node = function; node; node = node->parent)
        if (span_length(node->templates) > 3)
            return false;
    return has(view, function->head, "constexpr consteval") ||
           (has(view, result_type(view, function), "auto decltype") &&
            !has(view, function->head, "->"));
}

/* libclang has no cursor for the calls that the compiler adds. */
static bool may_be_called_implicitly(const View *view, const Node *function)
{
    bool is_member = function->parent->kind == NODE_CLASS || !span_is_empty(function->qualifier);

    return node_is_kernel(view->syntax, function) || has(view, function->head, "virtual") ||
           (is_member && span_is_empty(result_type(view, function))) ||
           (is(view, function->name, "operator") &&
            is_any(view, function->name + 1, "= new delete"));
}

typedef enum { GUESS_FUNCTIONS, GUESS_BOLD_FUNCTIONS, GUESS_CLASSES } Guess;

/* The edit for the outermost namespace around the node, so that a library in which the guess is
 * wrong does not spoil it for the others. */
static Edit *edit_for(const View *view, GHashTable *edits, const Node *node, Guess guess)
{
    const Node *top = node;

    while (top->parent->parent)
        top = top->parent;

    const char *library =
        top->kind == NODE_NAMESPACE && name_of(view, top) ? view->tokens[top->name].text : "";
    guint64 key = hash_add(g_str_hash(library), guess);
    Edit *edit = g_hash_table_lookup(edits, &key);
    if (!edit) {
        edit = edits_add(view->edits);
        edit->key = key;
        edit->ignores_zones = edit->moves_code = true;
        edit->odds = guess == GUESS_BOLD_FUNCTIONS ? 1 : 4;
        g_hash_table_insert(edits, &edit->key, edit);
    }
    return edit;
}

static void drop_function_body(const View *view, GHashTable *edits, const Node *function)
{
    /* No device code is missing when host code is. */
    bool is_idle = view->subject->code_matters &&
                   !has(view, function->head, "__device__ __global__ constexpr");
    bool is_needed_at_most_to_link =
        !view->subject->code_matters && !has(view, function->head, "constexpr");
    bool is_implicit = may_be_called_implicitly(view, function);

    if (is_implicit && !is_idle && !is_needed_at_most_to_link)
        return;

    bool is_bold = may_shape_types(view, function) || is_implicit > is_idle;
    Edit *edit = edit_for(view, edits, function, is_bold ? GUESS_BOLD_FUNCTIONS : GUESS_FUNCTIONS);
    if (span_is_empty(function->qualifier) || !span_is_empty(function->arguments))
        edit_replace(edit, view->source, (Span){function->head.end, function->span.end}, ";");
    else
        edit_delete(edit, function->span);
}

/* Of the name in the qualifier of a member's definition: the nearest class before it that is
 * specialised in the same words, or else the primary template. */
static const Node *class_defining(const View *view, guint name)
{
    const GPtrArray *namesakes = tree_declarations(view->tree, view->tokens[name].name);
    Span arguments = syntax_group(view->syntax, name + 1, "<");
    const Node *found = NULL;

    for (guint i = 0; i < namesakes->len; i++) {
        const Node *class = namesakes->pdata[i];

        if (class->kind == NODE_CLASS && !span_is_empty(class->body) && class->name < name &&
            (span_is_empty(class->arguments) ||
             source_spans_equal(view->source, class->arguments, arguments)))
            found = class;
    }
    return found;
}

/* A partial specialisation goes whole. So do the members that are defined outside. */
static void drop_class_body(const View *view, GHashTable *edits, const Node *class)
{
    Edit *edit = edit_for(view, edits, class, GUESS_CLASSES);
    const GArray *mentions = tree_mentions(view->tree, name_of(view, class));

    if (span_is_empty(class->arguments))
        edit_replace(edit, view->source, (Span){class->name + 1, class->span.end}, ";");
    else
        edit_delete(edit, class->span);
    for (guint i = 0; i < mentions->len; i++) {
        guint at = index_at(mentions, i);
        const Node *member = is(view, at + 1, "<") ? syntax_node_at(view->syntax, at) : NULL;

        if (member && span_has(member->qualifier, at) && outermost(member) == member &&
            span_length(member->templates) > 3 && class_defining(view, at) == class)
            edit_delete(edit, member->span);
    }
}

void propose_uninstantiated(const View *view, const Node *root)
{
    if (root->kind != NODE_ROOT || facts_are_empty(view->subject->facts))
        return;

    g_autoptr(GHashTable) edits = g_hash_table_new(g_int64_hash, g_int64_equal);
    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *node = syntax_node(view->syntax, i);

        if (span_is_empty(node->body) || node->name == SYNTAX_NONE || node_is_local(node) ||
            view->tokens[node->span.start].zone != ZONE_LIBRARY ||
            fact(view, FACT_USED, only(node->name)))
            continue;
        /* The failure may need no instantiation. */
        if (view->tree->reach->is_dead[node->index] || holds_suspect(view, node->span))
            continue;
        if (node->kind == NODE_FUNCTION && span_length(node->body) > 2)
            drop_function_body(view, edits, node);
        else if (clang_view_watches(view->syntax, node))
            drop_class_body(view, edits, node);
    }
}
