/* A launch matters to device code only in that it instantiates the kernel. Offers to do that
 * without arguments, and then without a host function. */
#include "reducer/passes/cuda/removal.h"
#include "reducer/passes/cuda/substitution.h"

/* The template arguments of a use, as written if that is all of them, else as libclang has them. */
static GArray *arguments_at(const View *view, const Node *kernel, guint use, guint close)
{
    Span written = span_inside(syntax_group(view->syntax, use + 1, "<"));
    g_autoptr(GArray) tokens = tokens_of_span(view, written);
    g_autoptr(Bindings) bindings = bindings_new();
    const char *deduced = fact(view, FACT_ARGUMENTS, only(close));

    if (!span_is_empty(written) && !has(view, span_inside(template_list(view, kernel)), "...") &&
        bind_template(view, bindings, template_list(view, kernel), tokens, SYNTAX_NONE))
        return g_steal_pointer(&tokens);
    return deduced ? tokens_of_text(view, deduced) : NULL;
}

static void add_instance(GArray *tokens, const View *view, Span name, const GArray *arguments)
{
    tokens_add_span(tokens, view->source, name);
    tokens_add_text(tokens, view->source, "<");
    tokens_add_all(tokens, arguments);
    tokens_add_text(tokens, view->source, ">");
}

static void offer_instantiation(const View *view, const Node *kernel, guint use,
                                const GArray *arguments)
{
    const Node *host = outermost(syntax_node_at(view->syntax, use));
    g_autoptr(Bindings) bindings = bindings_new();

    if (host->kind != NODE_FUNCTION || !span_is_empty(host->templates) ||
        depends_on_scope(view, syntax_group(view->syntax, use + 1, "<")) ||
        tree_mentions(view->tree, name_of(view, host))->len > 1 ||
        !bind_template(view, bindings, template_list(view, kernel), arguments, SYNTAX_NONE))
        return;

    GArray *tokens = edit_splice(edits_add(view->edits), host->span);
    tokens_add_text(tokens, view->source, "template __global__ void");
    tokens_add_namespaces(tokens, view, kernel->parent, host);
    add_instance(tokens, view, only(use), arguments);
    tokens_add_substituted(tokens, view, kernel->parentheses, bindings);
    tokens_add_text(tokens, view->source, ";");
}

void propose_launches(const View *view, const Node *node)
{
    if (!node_is_kernel(view->syntax, node) || span_is_empty(node->templates))
        return;

    g_autoptr(GArray) uses = uses_of(view, node, node->name);
    for (guint i = 0; i < uses->len; i++) {
        guint use = index_at(uses, i);
        Span name = qualified_name(view, use);
        Span launch = syntax_group(view->syntax, name.end, "<<<");
        Span call = span_is_empty(launch) ? launch : syntax_group(view->syntax, launch.end, "(");
        g_autoptr(GArray) arguments = arguments_at(view, node, use, MAX(call.end, name.end) - 1);

        if (!arguments)
            continue;
        offer_instantiation(view, node, use, arguments);
        if (!span_is_empty(call)) {
            Edit *edit = edits_add(view->edits);
            GArray *tokens = edit_splice(edit, (Span){name.start, call.end});

            tokens_add_text(tokens, view->source, "(void)");
            add_instance(tokens, view, (Span){name.start, use + 1}, arguments);
            edit->odds = view->subject->code_matters ? 10 : 1;
            edit->moves_code = true;
        }
    }
}
