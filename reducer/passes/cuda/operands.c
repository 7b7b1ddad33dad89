/* Offers to replace an expression by one of its operands or arguments. For a statement that is also
 * how it is split: a nested call or one side of a comma stays, and the rest goes. */
#include "reducer/passes/cuda/expressions.h"

static double odds_of(const View *view, const Expression *expression, Span part)
{
    const char *whole = known_type(view, expression->span), *type = known_type(view, part);
    bool is_bracketed = is(view, expression->span.start, "(") &&
                        part.start == expression->span.start + 1 &&
                        part.end + 1 == expression->span.end;

    if (expression->is_statement)
        return has(view, part, "( <<<") ? 0.6 : span_length(part) > 1 ? 0.1 : 0;
    if (is_bracketed)
        return 4;
    if (view->tokens[part.start].kind == TOKEN_STRING)
        return 0;
    if (!whole || !type)
        return 0.5;
    if (g_str_equal(whole, type))
        return 2;
    if (expression->is_assigned)
        return view->subject->code_matters ? 0 : 0.1;
    if (!type_is_scalar(whole) || !type_is_scalar(type))
        return strchr(type, '[') && strchr(whole, '*') ? 1 : 0;
    return !strchr(whole, '*') == !strchr(type, '*') ? 0.8 : 0.05;
}

static void offer(const View *view, G_GNUC_UNUSED const Node *node, const Expression *expression)
{
    Span span = expression->span;

    if (span_length(span) > 2 && is_any(view, span.start, "* &") &&
        is_any(view, span.start + 1, "* &") &&
        view->tokens[span.start].text != view->tokens[span.start + 1].text)
        edits_delete(view->edits, (Span){span.start, span.start + 2})->odds = 8;
    for (guint i = 0; i < expression->parts->len; i++) {
        Span part = span_at(expression->parts, i);
        double odds = odds_of(view, expression, part);

        if (odds > 0)
            edits_keep_only(view->edits, expression->span, part)->odds = odds;
    }
}

void propose_operands(const View *view, const Node *node)
{
    visit_expressions(view, node, offer);
}
