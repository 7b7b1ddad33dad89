/* For files that are not preprocessed: offers to expand a macro at all its uses, and to keep one
 * branch of a conditional. */
#include "reducer/passes/cuda/substitution.h"

static bool is_directive(const Token *token, const char *name)
{
    return token->kind == TOKEN_DIRECTIVE &&
           g_str_has_prefix(token->text + 1 + strspn(token->text + 1, " \t"), name);
}

static void offer_branches(const View *view, guint opening)
{
    g_autoptr(GArray) marks = g_array_new(FALSE, FALSE, sizeof(guint));
    guint depth = 0, at = opening;

    for (; at < view->source->count; at++) {
        const Token *token = &view->tokens[at];

        depth += is_directive(token, "if");
        if (depth == 1 &&
            (at == opening || is_directive(token, "el") || is_directive(token, "endif")))
            g_array_append_val(marks, at);
        if (is_directive(token, "endif") && --depth == 0)
            break;
    }
    if (depth > 0)
        return;
    edits_delete(view->edits, (Span){opening, at + 1});
    for (guint i = 0; i + 1 < marks->len; i++)
        edits_keep_only(view->edits, (Span){opening, at + 1},
                        (Span){index_at(marks, i) + 1, index_at(marks, i + 1)});
}

static void add_expansion(GArray *tokens, const View *view, const GArray *definition, guint body,
                          Span call)
{
    g_autoptr(GArray) arguments = syntax_split(view->syntax, span_inside(call), ",");

    for (guint i = body; i < definition->len; i++) {
        const Token *token = &g_array_index(definition, Token, i);
        guint parameter = 3; /* define NAME ( first , second ) */

        while (parameter < body && g_array_index(definition, Token, parameter).text != token->text)
            parameter += 2;
        if (parameter < body && token->name && (parameter - 3) / 2 < arguments->len)
            tokens_add_span(tokens, view->source, span_at(arguments, (parameter - 3) / 2));
        else
            g_array_append_vals(tokens, token, 1);
    }
}

static void offer_expansion(const View *view, guint directive)
{
    g_autoptr(GArray) definition = tokens_of_text(view, view->tokens[directive].text + 1);
    const Token *words = (const Token *)(void *)definition->data;
    bool takes_arguments =
        definition->len > 2 && token_is(&words[2], "(") && !(words[2].flags & TOKEN_SPACED);
    guint body = 2;

    while (takes_arguments && body < definition->len && !token_is(&words[body++], ")"))
        continue;
    if (definition->len < 2 || strchr(view->tokens[directive].text + 1, '#'))
        return;

    const GArray *mentions = tree_mentions(view->tree, words[1].name);
    Edit *edit = edits_delete(view->edits, only(directive));
    edit->moves_code = true;
    for (guint i = 0; i < mentions->len; i++) {
        guint use = index_at(mentions, i);
        Span call =
            takes_arguments ? syntax_group(view->syntax, use + 1, "(") : (Span){use + 1, use + 1};

        if (use > directive && call.end > use)
            add_expansion(edit_splice(edit, (Span){use, call.end}), view, definition, body, call);
    }
}

void propose_macros(const View *view, const Node *node)
{
    for (guint i = 0; node->kind == NODE_ROOT && i < view->source->count; i++) {
        if (is_directive(&view->tokens[i], "if"))
            offer_branches(view, i);
        else if (is_directive(&view->tokens[i], "define"))
            offer_expansion(view, i);
    }
}
