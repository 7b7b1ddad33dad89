/* Offers to drop each word that a declaration can do without. */
#include "reducer/passes/cuda/queries.h"

#define OPTIONAL_WORDS                                                                             \
    "static inline __inline __inline__ __forceinline__ __noinline__ explicit virtual mutable "     \
    "__restrict __restrict__ __extension__ final override public __grid_constant__"

/* libclang cannot tell us that host code now calls device code, so where the front end never gets
 * as far as checking that, these words go all together or not at all. */
static void offer_host_only(const View *view)
{
    Edit *edit = edits_add(view->edits);

    for (guint i = 0; i < view->source->count; i++) {
        if (is(view, i, "<<<") || is(view, i, "device_builtin") ||
            (is_any(view, i, WORDS_SPACE) && !is_editable(view, i) && !is(view, i, "__host__"))) {
            edit_abandon(edit);
            return;
        }
        if (is_any(view, i, WORDS_SPACE) && is_editable(view, i))
            edit_delete(edit, only(i));
    }
    edit->odds = 0.3;
}

/* `enable_if_t<c, T>` and `typename enable_if<c, T>::type` become T. */
static void offer_enabled_type(const View *view, guint name)
{
    Span list = syntax_group(view->syntax, name + 1, "<"), whole = qualified_name(view, name);
    guint comma = syntax_find(view->syntax, span_inside(list), ",");

    whole.end += is(view, whole.end, "::") ? 2 : 0;
    if (comma != SYNTAX_NONE)
        edits_keep_only(view->edits, whole, (Span){comma + 1, list.end - 1})->odds = 0.5;
    else if (!span_is_empty(list))
        edits_replace(view->edits, whole, "void")->odds = 0.5;
}

static guint end_of_clause(const View *view, const Node *node, guint index)
{
    if (is(view, index, "requires"))
        return index < node->templates.end ? node->templates.end : node->head.end;
    return is(view, index + 1, "(") ? syntax_skip(view->syntax, index + 1) : index + 1;
}

static double odds_of_word(const View *view, guint index)
{
    bool code_matters = view->subject->code_matters;

    if (is_any(view, index, OPTIONAL_WORDS))
        return is(view, index + 1, ":") ? 0 : 1;
    if (is_any(view, index, "const __const"))
        return 0.7;
    if (is_any(view, index, "constexpr volatile __volatile__ typename extern"))
        return is_any(view, index - 1, "< ,") && is_any(view, index + 2, ", > =") ? 0 : 0.2;
    if (is(view, index, "__host__") || (is(view, index, "__shared__") && code_matters))
        return code_matters && is(view, index, "__host__") ? 1 : 0.1;
    if (is(view, index, "int"))
        return is_any(view, index - 1, "unsigned signed long short") ? 4 : 0;
    if (is_any(view, index, "long unsigned") && is_any(view, index + 1, "long char short"))
        return 0.5;
    if (is(view, index, "::"))
        return view->tokens[(int)index - 1].name || is_any(view, index - 1, "> ) :") ||
                       !view->tokens[index + 1].name
                   ? 0
                   : 0.5;
    return is_any(view, index, "& &&") && is_any(view, index + 2, ", )") &&
                   !is_any(view, index - 1, "( ,")
               ? 0.15
               : 0;
}

static void offer_at(const View *view, const Node *node, guint index)
{
    const Token *token = &view->tokens[index];
    double odds = odds_of_word(view, index);

    if (is(view, index, "extern") && token[1].kind == TOKEN_STRING && node->kind != NODE_NAMESPACE)
        edits_delete(view->edits, (Span){index, index + 2});
    else if (odds > 0)
        edits_delete(view->edits, only(index))->odds = odds;
    else if (token->kind == TOKEN_DIRECTIVE && node->kind != NODE_DIRECTIVE)
        edits_delete(view->edits, only(index));
    else if (is(view, index, "[") && is(view, index + 1, "["))
        edits_delete(view->edits, syntax_group(view->syntax, index, "["))->odds = 0.5;
    else if (is_any(view, index, WORDS_ATTRIBUTE " noexcept requires") ||
             (is(view, index, "throw") && is(view, index - 1, ")")))
        edits_delete(view->edits, (Span){index, end_of_clause(view, node, index)});
    else if (token->name && strstr(token->text, "enable_if") && index != node->name)
        offer_enabled_type(view, index);
    else if (is(view, index, "->") && is(view, index - 1, ")") && span_has(node->head, index) &&
             !span_is_empty(node->body))
        edits_delete(view->edits, (Span){index, node->head.end})->odds = 0.3;
}

static void offer_defaults(const View *view, Span list)
{
    g_autoptr(GArray) parameters = syntax_parameters(view->syntax, list);

    for (guint i = 0; i < parameters->len; i++)
        edits_delete(view->edits, declarator_at(parameters, i)->value)->odds = 0.2;
}

void propose_specifiers(const View *view, const Node *node)
{
    const Node *child = node->child;

    if (node->kind == NODE_ROOT) {
        if (!view->subject->code_matters)
            offer_host_only(view);
        return;
    }
    offer_defaults(view, template_list(view, node));
    if (node->kind == NODE_FUNCTION)
        offer_defaults(view, node->parentheses);
    for (guint i = node->span.start; (i = own_token_from(&child, i)) < node->span.end; i++)
        offer_at(view, node, i);
}
