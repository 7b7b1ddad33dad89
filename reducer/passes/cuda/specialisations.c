/* Offers to make a specialisation the only declaration of its name. A full one becomes an ordinary
 * class or function. A partial one becomes the primary template, and each use is matched against
 * its pattern for the new arguments. */
#include "reducer/passes/cuda/substitution.h"

static bool is_parameter(const View *view, const GArray *parameters, guint index)
{
    for (guint i = 0; i < parameters->len; i++) {
        guint name = declarator_at(parameters, i)->name;

        if (name != SYNTAX_NONE && view->tokens[name].name == view->tokens[index].name)
            return true;
    }
    return false;
}

/* Token by token; a parameter takes all up to the token that follows it in the pattern. */
static bool match(const View *view, Span pattern, Span use, const GArray *parameters,
                  Bindings *bindings)
{
    guint at = use.start;

    for (guint i = pattern.start; i < pattern.end; i++) {
        guint name = i, start = at;

        if (!is_parameter(view, parameters, i)) {
            if (at >= use.end || view->tokens[at++].text != view->tokens[i].text)
                return false;
            continue;
        }
        i += is(view, i + 1, "...");
        while (at < use.end && view->tokens[at].text != view->tokens[i + 1].text &&
               !(is(view, at, ">") && view->syntax->partners[at] < start))
            at = syntax_skip(view->syntax, at);
        if (!binding_of(bindings, view->tokens[name].name))
            tokens_add_span(bind_name(bindings, view->tokens[name].name), view->source,
                            (Span){start, at});
    }
    return true;
}

static void rewrite_use(const View *view, Edit *edit, const Node *node, const GArray *parameters,
                        Span list)
{
    g_autoptr(Bindings) bindings = bindings_new();

    if (parameters->len == 0) {
        edit_delete(edit, list);
        return;
    }
    if (span_is_empty(list) || !match(view, node->arguments, list, parameters, bindings))
        return;

    GArray *tokens = edit_splice(edit, span_inside(list));
    for (guint i = 0; i < parameters->len; i++) {
        guint name = declarator_at(parameters, i)->name;
        const Binding *binding =
            name == SYNTAX_NONE ? NULL : binding_of(bindings, view->tokens[name].name);

        tokens_add_text(tokens, view->source, i ? "," : "");
        if (binding)
            tokens_add_all(tokens, binding->values->pdata[0]);
    }
}

void propose_specialisations(const View *view, const Node *node)
{
    if (span_is_empty(node->templates) || span_is_empty(node->arguments) || !name_of(view, node))
        return;

    g_autoptr(GPtrArray) others = redeclarations_of(view, node);
    g_autoptr(GArray) parameters = syntax_parameters(view->syntax, template_list(view, node));
    g_autoptr(GArray) uses = uses_of(view, others->pdata[others->len > 1],
                                     ((const Node *)others->pdata[others->len > 1])->name);
    Edit *edit = edits_delete(view->edits, node->arguments);

    edit->odds = 2.0 / others->len;
    if (parameters->len == 0)
        edit_delete(edit, node->templates);
    for (guint i = 1; i < others->len; i++)
        edit_delete(edit, ((const Node *)others->pdata[i])->span);
    for (guint i = 0; i < uses->len; i++)
        rewrite_use(view, edit, node, parameters,
                    syntax_group(view->syntax, index_at(uses, i) + 1, "<"));
}
