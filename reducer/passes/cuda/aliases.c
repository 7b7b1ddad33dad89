/* Offers to write out what an alias stands for at all its uses. */
#include "reducer/passes/cuda/substitution.h"

#define USE_LIMIT 40

/* Empty where the name stands in the middle of the type, as for an array. */
static Span aliased_type(const View *view, const Node *node)
{
    if (!is(view, node->head.start, "typedef"))
        return node->value;
    return node->name + 2 == node->span.end && !has(view, node->head, ",")
               ? (Span){node->head.start + 1, node->name}
               : (Span){0};
}

/* `typedef struct {...} S;` becomes `struct S {...};`. */
static void offer_tag(const View *view, const Node *node)
{
    Span names = {node->body.end, node->span.end - 1};

    if (!is(view, node->head.start, "typedef") || span_is_empty(node->body) ||
        span_length(names) != 1)
        return;

    Edit *edit = edits_delete(view->edits, only(node->head.start));
    Span tag =
        node->name == SYNTAX_NONE ? (Span){node->head.end, node->head.end} : only(node->name);
    tokens_add_span(edit_splice(edit, tag), view->source, names);
    edit_delete(edit, names);
}

void propose_aliases(const View *view, const Node *node)
{
    if (node->kind == NODE_CLASS || node->kind == NODE_ENUM)
        offer_tag(view, node);

    Span type =
        node->kind == NODE_ALIAS && name_of(view, node) ? aliased_type(view, node) : (Span){0};
    if (span_is_empty(type) || tree_mentions(view->tree, name_of(view, node))->len > USE_LIMIT)
        return;

    g_autoptr(GArray) uses = uses_of(view, node, node->name);
    bool is_member = node->parent->kind == NODE_CLASS;
    bool is_local_to_class = is_member && depends_on_scope(view, type);
    Edit *edit = edits_delete(view->edits, node->span);
    edit->moves_code = true;
    for (guint i = 0; i < uses->len; i++) {
        guint use = index_at(uses, i);
        g_autoptr(GArray) arguments =
            tokens_of_span(view, span_inside(syntax_group(view->syntax, use + 1, "<")));
        g_autoptr(Bindings) bindings = bindings_new();

        if (span_has(node->span, use) ||
            (is_member && is(view, use - 1, "::") && span_has(node->parent->span, use)))
            continue;
        if ((is_local_to_class && !span_has(node->parent->span, use)) ||
            !bind_template(view, bindings, template_list(view, node), arguments, SYNTAX_NONE)) {
            edit_abandon(edit);
            return;
        }
        tokens_add_substituted(edit_splice(edit, qualified_name(view, use)), view, type, bindings);
    }
}
