/* For files that are not preprocessed: offers to expand a macro at all its uses, to keep one
 * branch of a conditional, and to keep one operand of its condition. */
#include "reducer/passes/cuda/substitution.h"

static bool is_directive(const Token *token, const char *name)
{
    return token->kind == TOKEN_DIRECTIVE &&
           g_str_has_prefix(token->text + 1 + strspn(token->text + 1, " \t"), name);
}

static bool has_condition(const Token *token)
{
    return is_directive(token, "if ") || is_directive(token, "elif ");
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

/* Writes the directive anew as one token, from the tokens after its `#`. */
static void rewrite_directive(const View *view, Edit *edit, guint directive, const GArray *words)
{
    g_autoptr(GString) text = g_string_new("#");

    for (guint i = 0; i < words->len; i++) {
        const Token *word = &g_array_index(words, Token, i);

        g_string_append_printf(text, "%s%s", i == 1 || (i && word->flags & TOKEN_SPACED) ? " " : "",
                               word->text);
    }
    edit_replace(edit, view->source, only(directive), text->str);
}

static void offer_operands(const View *view, guint directive)
{
    g_autoptr(Source) words = source_lex(LANGUAGE_CUDA, view->tokens[directive].text + 1, "");
    g_autoptr(Syntax) syntax = syntax_parse(words);
    g_autoptr(GArray) operands = syntax_split(syntax, (Span){1, words->count}, "|| &&");

    for (guint i = 0; operands->len > 1 && i < operands->len; i++) {
        g_autoptr(GArray) kept = tokens_new();

        tokens_add_span(kept, words, only(0));
        tokens_add_span(kept, words, span_at(operands, i));
        rewrite_directive(view, edits_add(view->edits), directive, kept);
    }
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

static void expand_in_condition(const View *view, Edit *edit, guint directive,
                                const GArray *definition, guint body)
{
    g_autoptr(Source) words = source_lex(LANGUAGE_CUDA, view->tokens[directive].text + 1, "");
    g_autoptr(Syntax) syntax = syntax_parse(words);
    g_autoptr(GArray) expanded = tokens_new();
    View inner = {.syntax = syntax, .source = words, .tokens = words->tokens};
    bool is_used = false;

    for (guint i = 0; i < words->count; i++) {
        Span call = body > 2 ? syntax_group(syntax, i + 1, "(") : (Span){i + 1, i + 1};

        if (words->tokens[i].text != g_array_index(definition, Token, 1).text || call.end <= i) {
            tokens_add_span(expanded, words, only(i));
            continue;
        }
        add_expansion(expanded, &inner, definition, body, call);
        is_used = true;
        i = call.end - 1;
    }
    if (is_used)
        rewrite_directive(view, edit, directive, expanded);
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
    for (guint i = directive + 1; i < view->source->count; i++)
        if (has_condition(&view->tokens[i]))
            expand_in_condition(view, edit, i, definition, body);
}

void propose_macros(const View *view, const Node *node)
{
    for (guint i = 0; node->kind == NODE_ROOT && i < view->source->count; i++) {
        if (has_condition(&view->tokens[i]))
            offer_operands(view, i);
        if (is_directive(&view->tokens[i], "if"))
            offer_branches(view, i);
        else if (is_directive(&view->tokens[i], "define"))
            offer_expansion(view, i);
    }
}
