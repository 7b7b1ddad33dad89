/* The last resort: offers to delete a token, two, or a pair of brackets. Most such edits cannot
 * parse, so those that plainly cannot are left out. */
#include "reducer/passes/cuda/pass.h"

/* Larger sources are left as they are: this pass costs a compile for every few tokens. */
#define SIZE_LIMIT 400

static bool is_word(const View *view, guint index)
{
    return view->tokens[(int)index].kind <= TOKEN_CHARACTER;
}

/* A macro before a declaration, an execution space, or a level of indirection. */
static bool may_go_alone(const View *view, guint index)
{
    if (view->tokens[index].name)
        return is_word(view, index + 1) && is_word(view, index + 2);
    if (is_any(view, index, WORDS_SPACE))
        return view->subject->code_matters && !is(view, index, "__global__");
    return is_any(view, index, "* &") && (is_word(view, index - 1) || is(view, index - 1, "*"));
}

static void offer_at(const View *view, guint index)
{
    guint partner = view->syntax->partners[index];

    if (partner != SYNTAX_NONE && partner > index && !is_word(view, index - 1) &&
        is(view, index, "(") && !is_any(view, index - 1, "> ]"))
        edits_keep_only(view->edits, (Span){index, partner + 1}, (Span){index + 1, partner});
    else if (partner != SYNTAX_NONE && partner > index && is_any(view, partner + 1, ", ; ) ("))
        edits_delete(view->edits, (Span){index, partner + 1})->odds =
            is(view, index, "(") ? 0.3 : 1;
    else if (may_go_alone(view, index))
        edits_delete(view->edits, only(index));
    else if (is_any(view, index, ". ->") || (is(view, index + 1, "::") && view->tokens[index].name))
        edits_delete(view->edits, (Span){index, index + 2});
    else if (is(view, index, ",") && is(view, index + 1, "}"))
        edits_delete(view->edits, only(index))->odds = 100;
    else if (is_any(view, index, "+= -= *= /= |= &= ^="))
        edits_replace(view->edits, only(index), "=")->odds = 20;
}

void propose_tokens(const View *view, const Node *node)
{
    if (node->kind != NODE_ROOT || source_size(view->source) > SIZE_LIMIT)
        return;
    for (guint i = 0; i < view->source->count; i++)
        if (is_editable(view, i))
            offer_at(view, i);
}
