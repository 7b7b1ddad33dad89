/* Offers what libclang computed in place of the computation: a literal for a constant expression,
 * and the type itself for a trait, an alias or decltype. */
#include "reducer/passes/cuda/expressions.h"
#include "reducer/passes/cuda/substitution.h"

static void offer_value(const View *view, G_GNUC_UNUSED const Node *node,
                        const Expression *expression)
{
    Span span = expression->span;
    const char *type = known_type(view, span);
    bool has_name = false;

    for (guint i = span.start; i < span.end; i++)
        has_name |= view->tokens[i].name != 0;
    if (expression->is_assigned || expression->is_statement ||
        (span_length(span) == 1 && !has_name))
        return;
    for (guint which = 0;; which++) {
        const char *value = nth_fact(view, FACT_VALUE, span, which);

        if (!value)
            break;
        if (g_strcmp0(type, "bool") == 0)
            value = *value == '0' ? "false" : "true";
        edits_replace(view->edits, span, value)->odds = which                          ? 0.3
                                                        : type && type_is_scalar(type) ? 2
                                                                                       : 0.1;
    }
}

static bool is_spelled(const View *view, Span span, const GArray *tokens)
{
    for (guint i = 0; i < tokens->len && span_length(span) == tokens->len; i++)
        if (view->tokens[span.start + i].text != g_array_index(tokens, Token, i).text)
            return false;
    return span_length(span) == tokens->len;
}

static void offer_type(const View *view, Span span, guint name)
{
    for (guint which = 0;; which++) {
        const char *type = nth_fact(view, FACT_TYPE, only(name), which);
        g_autoptr(GArray) tokens = type ? tokens_of_text(view, type) : NULL;

        if (!type)
            break;
        if (strchr(type, '[') || is_spelled(view, span, tokens) ||
            tokens->len > 2 * span_length(span) + 12)
            continue;

        Edit *edit = edits_add(view->edits);
        tokens_add_all(edit_splice(edit, span), tokens);
        edit->odds = which ? 0.3 : 1;
    }
}

static bool names_alias(const View *view, guint index)
{
    const GPtrArray *declarations = tree_declarations(view->tree, view->tokens[index].name);

    for (guint i = 0; i < MIN(declarations->len, 4); i++)
        if (((const Node *)declarations->pdata[i])->kind == NODE_ALIAS)
            return true;
    return false;
}

/* The mentions of aliases in the node's own tokens. */
static void offer_aliases(const View *view, const Node *node)
{
    const Node *child = node->child;

    for (guint i = node->span.start; (i = own_token_from(&child, i)) < node->span.end; i++)
        if (view->tokens[i].name && i != node->name && !is(view, i + 1, "::") &&
            names_alias(view, i) && view->tokens[i].zone != ZONE_PRELUDE)
            offer_type(view, qualified_name(view, i), i);
}

void propose_resolve(const View *view, const Node *node)
{
    if (facts_are_empty(view->subject->facts) || node->kind == NODE_ROOT ||
        node->kind == NODE_NAMESPACE)
        return;
    visit_expressions(view, node, offer_value);
    offer_aliases(view, node);
    if (node->kind == NODE_ALIAS && is(view, node->head.start, "using") &&
        span_is_empty(node->templates))
        offer_type(view, node->value, node->name);
}
