/* Offers to make a device lambda the kernel, in place of all the code that leads to it. What it
 * takes and what it captures become the kernel's parameters. */
#include "reducer/passes/cuda/expressions.h"
#include "reducer/passes/cuda/fresh_start.h"
#include "reducer/passes/cuda/instances.h"

typedef struct {
    const View *view;
    const Node *lambda;
    guint instance; /* of the function around it */
    Bindings *bindings;
    GString *parameters;
} Extraction;

static const char *fact_of_instance(const Extraction *extraction, FactKind kind, Span span)
{
    const char *text = nth_fact(extraction->view, kind, span, extraction->instance);

    return text ? text : fact(extraction->view, kind, span);
}

/* Returns false when libclang has no name for its type. */
static bool bring_in(const Extraction *extraction, guint use)
{
    const Token *token = &extraction->view->tokens[use];
    const char *type = fact_of_instance(extraction, FACT_TYPE, only(use));
    const char *value = fact_of_instance(extraction, FACT_VALUE, only(use));

    if (value && type && g_str_has_prefix(type, "const ")) {
        tokens_add_text(bind_name(extraction->bindings, token->name), extraction->view->source,
                        value);
        return true;
    }

    g_autofree char *declaration = type ? declaration_of(type, token->text) : NULL;
    if (declaration)
        g_string_append_printf(extraction->parameters, "%s%s",
                               extraction->parameters->len ? ", " : "", declaration);
    return declaration != NULL;
}

/* Of the first mention of a local name in the body. */
static bool comes_from_outside(const View *view, const Node *lambda, guint use)
{
    const Node *around = syntax_node_at(view->syntax, use);

    return around->name != use &&
           is_used_within(view, use, (Span){outermost(lambda)->span.start, lambda->body.start});
}

static bool bring_in_variables(const Extraction *extraction)
{
    const View *view = extraction->view;
    Span body = extraction->lambda->body;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);

    for (guint i = body.start; i < body.end; i++) {
        GQuark name = view->tokens[i].name;

        if (!name || !depends_on_scope(view, only(i)) ||
            !g_hash_table_add(seen, GUINT_TO_POINTER(name)))
            continue;
        if (comes_from_outside(view, extraction->lambda, i) &&
            !binding_of(extraction->bindings, name) && !bring_in(extraction, i))
            return false;
    }
    return true;
}

static bool add_body(const Extraction *extraction, GArray *body)
{
    const View *view = extraction->view;
    const Node *lambda = extraction->lambda;
    g_autofree char *out = fresh_name(view, "out", lambda->span);
    g_autofree char *store = g_strdup_printf(" *%s =", out);
    const char *result = NULL;

    for (const Node *jump = lambda; !result && (jump = next_result(view, lambda, jump));)
        result = fact_of_instance(extraction, FACT_TYPE, jump->value);
    tokens_add_body(body, view, lambda, extraction->bindings, store);
    if (result)
        g_string_append_printf(extraction->parameters, "%s%s *%s",
                               extraction->parameters->len ? ", " : "", without_const(result), out);
    return result || !returns_value(view, lambda);
}

static void offer(const View *view, const Node *lambda, const GArray *arguments, guint instance)
{
    const Node *host = outermost(lambda);
    g_autoptr(Bindings) bindings = bindings_new();
    g_autoptr(GString) parameters = g_string_new(NULL);
    g_autoptr(GArray) body = tokens_new();
    Extraction extraction = {view, lambda, instance, bindings, parameters};

    if (arguments)
        bind_template(view, bindings, template_list(view, host), arguments, SYNTAX_NONE);
    if (!bring_in_variables(&extraction) || !add_body(&extraction, body))
        return;

    /* It takes the place of a function, and follows a class. */
    bool follows = host->kind != NODE_FUNCTION;
    g_autofree char *head =
        g_strdup_printf("%s __global__ void lambda(%s)", follows ? ";" : "", parameters->str);
    Edit *edit = edit_about(view, lambda->body.start, instance);
    GArray *code = edit_splice(edit, follows ? only(host->span.end - 1) : host->span);
    tokens_add_text(code, view->source, head);
    attribute_to(view, code, lambda->span.start);
    tokens_add_all(code, body);
    start_afresh(view, edit, code);
    edit->is_guess = holds_suspect(view, lambda->span) || !view->tree->has_suspects;
    edit->odds = holds_suspect(view, lambda->span) ? suspect_odds(view, lambda->span) : 1;
}

void propose_lambdas(const View *view, const Node *node)
{
    if (!view->subject->code_matters || node->kind != NODE_LAMBDA ||
        !has(view, node->head, "__device__"))
        return;
    offer_for_instances(view, node, offer);
}
