/* A failure deep in a library's templates needs only the innermost instantiation, and libclang
 * knows its arguments. Offers to ask for that one directly, in place of all the user's code that
 * leads there. */
#include "reducer/cuda/needs.h"
#include "reducer/passes/cuda/substitution.h"

static bool is_named_in(const View *view, const Node *node, const GArray *tokens)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(guint));

    syntax_declared_names(view->syntax, node, names);
    for (guint i = 0; i < names->len; i++)
        for (guint j = 0; j < tokens->len; j++)
            if (g_array_index(tokens, Token, j).name == view->tokens[index_at(names, i)].name)
                return true;
    return false;
}

/* Without a call, nothing would choose among overloads. */
static bool is_sole_function(const View *view, const Node *template)
{
    const GPtrArray *namesakes = tree_declarations(view->tree, name_of(view, template));

    for (guint i = 0; i < namesakes->len; i++) {
        const Node *other = namesakes->pdata[i];

        if (other != template && !span_is_empty(other->body) &&
            other->parent->kind == NODE_NAMESPACE &&
            name_of(view, other->parent) == name_of(view, template->parent))
            return false;
    }
    return !span_is_empty(template->body);
}

/* An instantiation for the library's own types alone is unlikely to be at fault. */
static bool names_users_type(const View *view, const char *arguments)
{
    g_autoptr(GArray) tokens = tokens_of_text(view, arguments);

    for (guint i = 0; i < tokens->len; i++) {
        const GPtrArray *nodes =
            tree_declarations(view->tree, g_array_index(tokens, Token, i).name);

        if (nodes->len > 0 &&
            view->tokens[((const Node *)nodes->pdata[0])->span.start].zone == ZONE_USER)
            return true;
    }
    return false;
}

static void offer(const View *view, const Node *template, const char *arguments)
{
    Edit *edit = edit_about(view, template->name, g_str_hash(arguments));
    GArray *tokens = edit_splice(edit, (Span){view->source->count, view->source->count});

    tokens_add_text(tokens, view->source, "void instantiate() { (void)");
    tokens_add_namespaces(tokens, view, template->parent, NULL);
    tokens_add_span(tokens, view->source, only(template->name));
    tokens_add_text(tokens, view->source, "<");
    tokens_add_text(tokens, view->source, arguments);
    tokens_add_text(tokens, view->source, ">; }");
    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *node = syntax_node(view->syntax, i);
        bool is_root = view->tree->reach->is_dead[i] ||
                       (node_is_unit(node) && node_stands_alone(view->syntax, node));

        if (is_root && outermost(node) == node && node != template &&
            view->tokens[node->span.start].zone == ZONE_USER && !is_named_in(view, node, tokens))
            edit_delete(edit, node->span);
    }
    edit->moves_code = edit->ignores_zones = true;
    edit->orphans = 4 * view->source->count;
    edit->odds = holds_suspect(view, template->span) ? 4
                 : names_users_type(view, arguments) ? 0.3
                                                     : 0.01;
}

void propose_shortcuts(const View *view, const Node *node)
{
    for (guint i = 1; node->kind == NODE_ROOT && i < view->syntax->nodes->len; i++) {
        const Node *template = syntax_node(view->syntax, i);

        if (template->kind != NODE_FUNCTION || span_is_empty(template->templates) ||
            outermost(template) != template || !name_of(view, template) ||
            view->tokens[template->name].zone == ZONE_USER ||
            !(view->subject->code_matters ? node_is_kernel(view->syntax, template)
                                          : is_sole_function(view, template)))
            continue;

        const char *arguments;
        for (guint which = 0; (arguments = facts_get(view->subject->facts, FACT_ARGUMENTS,
                                                     view->source, only(template->name), which));
             which++)
            offer(view, template, arguments);
    }
}
