/* CUDA's own headers keep bits in a struct and reach them as `*(unsigned *)&x`. Offers to declare
 * the variable with that type, and to use it as it is. */
#include "reducer/passes/cuda/substitution.h"

/* Widens the span over the parentheses that do no more than hold it. */
static Span with_parentheses(const View *view, Span span)
{
    while (is(view, span.start - 1, "(") && view->syntax->partners[span.start - 1] == span.end &&
           is_any(view, span.start - 2, "& * ("))
        span = (Span){span.start - 1, span.end + 1};
    return span;
}

/* The whole of the pun around a use, or an empty span. `type` gets what it is cast to. */
static Span pun_around(const View *view, guint use, Span *type)
{
    Span span = with_parentheses(view, only(use));

    if (!is(view, span.start - 1, "&"))
        return (Span){0};
    span = with_parentheses(view, (Span){span.start - 1, span.end});

    bool is_named_cast = is(view, span.start - 1, "(") && is(view, span.start - 2, ">");
    guint close = span.start - 1 - is_named_cast;
    guint open = is_any(view, close, "> )") ? view->syntax->partners[close] : SYNTAX_NONE;
    if (open == SYNTAX_NONE || !is(view, close - 1, "*"))
        return (Span){0};
    *type = (Span){open + 1 + is(view, open + 1, "const"), close - 1};
    span = with_parentheses(view, (Span){open - is_named_cast, span.end + is_named_cast});
    return is(view, span.start - 1, "*") ? (Span){span.start - 1, span.end} : (Span){0};
}

static void offer(const View *view, const Declarator *declarator, Span scope)
{
    g_autoptr(GArray) uses = uses_within(view, declarator->name, scope);
    Edit *edit = edit_about(view, declarator->name, 0);
    Span type = {0};

    for (guint i = 0; i < uses->len; i++) {
        guint use = index_at(uses, i);
        Span pun = pun_around(view, use, &type);

        if (!span_is_empty(pun))
            tokens_add_span(edit_splice(edit, pun), view->source, only(use));
    }
    if (edit->splices->len > 0)
        tokens_add_span(edit_splice(edit, (Span){declarator->type.start, declarator->name}),
                        view->source, type);
    edit->odds = edit->splices->len > uses->len ? 1 : 0.1;
    edit->moves_code = true;
}

void propose_puns(const View *view, const Node *node)
{
    bool is_function = node->kind == NODE_FUNCTION;

    if (!is_function && (node->kind != NODE_VARIABLE || !node_is_local(node)))
        return;

    g_autoptr(GArray) declarators = is_function ? syntax_parameters(view->syntax, node->parentheses)
                                                : syntax_declarators(view->syntax, node);
    for (guint i = 0; i < (is_function ? declarators->len : 1); i++)
        if (declarator_at(declarators, i)->name != SYNTAX_NONE)
            offer(view, declarator_at(declarators, i),
                  is_function ? node->body : (Span){node->span.end, node->parent->span.end});
}
