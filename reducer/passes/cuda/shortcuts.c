/* A failure deep in a library's templates needs only the innermost instantiation, and libclang
 * knows its arguments. Offers to ask for that one directly, in place of all the user's code that
 * leads there; and for a kernel, to write a new one that has only its parameters. */
#include "reducer/passes/cuda/fresh_start.h"
#include "reducer/passes/cuda/substitution.h"

/* In a source this large, even the user's own mention of a template may lie behind much code. */
#define LARGE_TOKENS 6000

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

typedef enum { TYPES_UNKNOWN, TYPES_OF_LIBRARY, TYPES_OF_USER } Types;

/* Unknown ones come from the facts of an earlier source. An instantiation for the library's own
 * types alone is unlikely to be at fault. */
static Types whose_types(const View *view, const char *text)
{
    g_autoptr(GArray) tokens = tokens_of_text(view, text);
    Types types = TYPES_OF_LIBRARY;

    for (guint i = 0; i < tokens->len; i++) {
        GQuark name = g_array_index(tokens, Token, i).name;
        const GPtrArray *nodes = tree_declarations(view->tree, name);

        if (name && tree_mentions(view->tree, name)->len == 0)
            return TYPES_UNKNOWN;
        if (name && nodes->len > 0 &&
            view->tokens[((const Node *)nodes->pdata[0])->span.start].zone == ZONE_USER)
            types = TYPES_OF_USER;
    }
    return types;
}

static bool is_named_by_user(const View *view, const Node *template)
{
    const GArray *mentions = tree_mentions(view->tree, name_of(view, template));

    for (guint i = 0; i < mentions->len; i++)
        if (view->tokens[index_at(mentions, i)].zone == ZONE_USER)
            return true;
    return false;
}

/* `types` are the arguments or parameters in `code`. */
static Edit *offer(const View *view, const Node *template, const char *types, const GArray *code)
{
    Edit *edit = edit_about(view, template->name, g_str_hash(types));

    start_afresh_at_end(view, edit, code, template->name);
    return edit;
}

static void rate(const View *view, Edit *edit, const Node *template, bool is_for_user)
{
    bool is_suspect = holds_suspect(view, template->span);

    edit->odds = is_suspect ? suspect_odds(view, template->span) : is_for_user ? 0.3 : 0.01;
    /* A miss generates little code, so it costs little beside a compile that fails. */
    edit->is_guess =
        is_suspect || (is_for_user && view->subject->code_matters && !view->tree->has_suspects);
}

static Edit *offer_instance(const View *view, const Node *template, const char *arguments)
{
    g_autofree char *rest = g_strdup_printf("<%s>; }", arguments);
    g_autoptr(GArray) code = tokens_of_text(view, "void instantiate() { (void)");

    tokens_add_namespaces(code, view, template->parent, NULL);
    tokens_add_span(code, view->source, only(template->name));
    tokens_add_text(code, view->source, rest);
    return offer(view, template, rest, code);
}

static Edit *offer_signature(const View *view, const Node *kernel, const char *parameters)
{
    g_autofree char *rest = g_strdup_printf("(%s) {}", parameters);
    g_autoptr(GArray) code = tokens_of_text(view, "__global__ void");

    tokens_add_span(code, view->source, only(kernel->name));
    tokens_add_text(code, view->source, rest);

    Edit *edit = offer(view, kernel, rest, code);
    /* Its name would keep it alive. */
    edit_delete(edit, kernel->span);
    edit->orphans *= 2;
    return edit;
}

static void offer_each(const View *view, const Node *template, FactKind kind,
                       Edit *(*offer_one)(const View *view, const Node *template, const char *text))
{
    const char *text;

    for (guint which = 0; (text = nth_fact(view, kind, only(template->name), which)); which++) {
        Types types = whose_types(view, text);
        bool is_suspect = holds_suspect(view, template->span);

        if (types == TYPES_OF_USER ||
            (types == TYPES_OF_LIBRARY && (view->subject->code_matters || is_suspect)))
            rate(view, offer_one(view, template, text), template, types == TYPES_OF_USER);
    }
}

void propose_shortcuts(const View *view, const Node *root)
{
    if (root->kind != NODE_ROOT)
        return;
    for (const Node *template = NULL; (template = next_outermost(view, template));) {
        if (template->kind != NODE_FUNCTION || span_is_empty(template->templates) ||
            !name_of(view, template))
            continue;

        bool code_matters = view->subject->code_matters;
        bool is_kernel = node_is_kernel(view->syntax, template);
        const char *failing = fact(view, FACT_FAILING, only(template->name));
        if (failing && is_kernel) {
            rate(view, offer_instance(view, template, failing), template, true);
            continue;
        }

        bool is_far = !is_named_by_user(view, template) ||
                      (view->source->count > LARGE_TOKENS && holds_suspect(view, template->span));
        if (is_far && (code_matters ? is_kernel : is_sole_function(view, template)))
            offer_each(view, template, FACT_ARGUMENTS, offer_instance);
        if (code_matters && is_kernel)
            offer_each(view, template, FACT_PARAMETERS, offer_signature);
    }
}
