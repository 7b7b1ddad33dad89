/* A function is reached through layers of other code, of which the failure seldom needs any. Offers
 * a kernel or host function that does nothing but call one instantiation of a suspect function, or
 * of one of the user's member functions. */
#include "reducer/passes/cuda/fresh_start.h"
#include "reducer/passes/cuda/substitution.h"

/* The fields of FACT_CALL. */
enum { CALL_CLASS, CALL_TEMPLATE_ARGUMENTS, CALL_RESULT, CALL_PARAMETERS };

static void add_to_list(GString *list, const char *item)
{
    g_string_append_printf(list, "%s%s", list->len ? ", " : "", item);
}

/* A kernel takes no references, so it takes a pointer. Returns the argument. */
static char *add_parameter_for(GString *list, const char *type, const char *name)
{
    const char *last_angle = strrchr(type, '>');
    const char *nested = strchr(last_angle ? last_angle : type, '(');
    int length = (int)strlen(type) - g_str_has_suffix(type, "&") - g_str_has_suffix(type, "&&");
    g_autofree char *parameter =
        nested ? g_strdup_printf("%.*s(*%s%s", (int)(nested - type), type, name,
                                 nested + 1 + strspn(nested + 1, "&*"))
               : g_strdup_printf("%.*s%s%s", length, type, type[length] ? "*" : " ", name);

    add_to_list(list, parameter);
    if (g_str_has_suffix(type, "&&"))
        return g_strdup_printf("(%s)*%s", type, name);
    return g_strconcat((nested ? nested[1] == '&' : type[length] != '\0') ? "*" : "", name, NULL);
}

static char *arguments_for(const View *view, const Node *function, char **types, GString *list)
{
    g_autoptr(GArray) written = syntax_parameters(view->syntax, function->parentheses);
    GString *arguments = g_string_new(NULL);

    for (guint i = 0; types[i]; i++) {
        guint own = i < written->len ? declarator_at(written, i)->name : SYNTAX_NONE;
        g_autofree char *name = own != SYNTAX_NONE ? g_strdup(view->tokens[own].text)
                                                   : g_strdup_printf("argument%u", i + 1);
        g_autofree char *argument = add_parameter_for(list, types[i], name);

        add_to_list(arguments, argument);
    }
    return g_string_free(arguments, FALSE);
}

static void add_text_of(GString *text, const Token *tokens, guint count)
{
    for (guint i = 0; i < count; i++)
        g_string_append_printf(text, "%s%s", tokens[i].kind == TOKEN_PUNCTUATOR ? "" : " ",
                               tokens[i].text);
}

static bool is_functor(const View *view, const Node *function)
{
    return is(view, function->name, "operator") && is(view, function->name + 1, "(");
}

/* What stands before the arguments: `self->push<int>`, `ns::operator +`, or a constructor's class.
 */
static void add_callee(GString *text, const View *view, const Node *function, char **fields,
                       const char *self)
{
    bool is_destructor = is(view, function->name - 1, "~");
    guint name_end = name_of(view, function) ? function->name + 1 : function->parentheses.start;
    g_autoptr(GArray) namespaces = tokens_new();

    if (*fields[CALL_CLASS] && name_of(view, function) && !is_destructor &&
        span_is_empty(result_type(view, function))) {
        g_string_append_printf(text, " (void)%s", fields[CALL_CLASS]);
        return;
    }
    if (is_functor(view, function)) {
        g_string_append_printf(text, " (*%s)", self);
        return;
    }
    if (*fields[CALL_CLASS])
        g_string_append_printf(text, " %s->%s", self, is_destructor ? "~" : "");
    else if (outermost(function) == function) /* a friend is found only through its arguments */
        tokens_add_namespaces(namespaces, view, function->parent, NULL);
    add_text_of(text, (const Token *)(void *)namespaces->data, namespaces->len);
    add_text_of(text, view->tokens + function->name, name_end - function->name);
    g_string_append(text, fields[CALL_TEMPLATE_ARGUMENTS]);
}

/* Each class around it is opened from the member on. */
static void make_public(const View *view, Edit *edit, const Node *member)
{
    for (; member->parent->kind == NODE_CLASS; member = member->parent) {
        bool is_public = !has(view, member->parent->head, "class");

        for (const Node *before = member->parent->child; before != member; before = before->next)
            if (before->kind == NODE_LABEL)
                is_public = is(view, before->span.start, "public");
        if (!is_public) {
            GArray *label = edit_splice(edit, (Span){member->span.start, member->span.start});

            tokens_add_text(label, view->source, "public:");
        }
    }
}

static char *caller_for(const View *view, const Node *function, const char *call)
{
    g_auto(GStrv) fields = g_strsplit(call, "\t", -1);
    g_autofree char *self = fresh_name(view, "self", function->parentheses);
    g_autofree char *out = fresh_name(view, "out", function->parentheses);
    g_autoptr(GString) list = g_string_new(NULL), body = g_string_new(NULL);
    bool is_kernel = view->subject->code_matters || (has(view, function->head, "__device__") &&
                                                     !has(view, function->head, "__host__"));

    if (*fields[CALL_CLASS])
        g_string_printf(list, "%s *%s", fields[CALL_CLASS], self);

    g_autofree char *arguments = arguments_for(view, function, fields + CALL_PARAMETERS, list);
    if (view->subject->code_matters && !g_str_equal(fields[CALL_RESULT], "void")) {
        g_autofree char *parameter = g_strdup_printf("%s *%s", fields[CALL_RESULT], out);

        add_to_list(list, parameter);
        g_string_append_printf(body, " *%s =", out);
    }
    add_callee(body, view, function, fields, self);
    return g_strdup_printf("%svoid call_%s(%s) {%s(%s); }", is_kernel ? "__global__ " : "",
                           is_functor(view, function) ? "functor"
                                                      : view->tokens[function->name].text,
                           list->str, body->str, arguments);
}

static void offer(const View *view, const Node *function, const char *call)
{
    g_autofree char *text = caller_for(view, function, call);
    g_autoptr(GArray) code = tokens_of_text(view, text);
    Edit *edit = edit_about(view, function->name, g_str_hash(call));
    bool is_suspect = holds_suspect(view, function->span);

    start_afresh_at_end(view, edit, code, function->name);
    make_public(view, edit, function);
    edit->is_guess = is_suspect || (is_functor(view, function) && view->tree->has_library);
    edit->odds = is_suspect                 ? suspect_odds(view, function->span)
                 : edit->is_guess           ? 0.5
                 : view->tree->has_suspects ? 0.02
                                            : 0.2;
}

static bool is_worth_a_call(const View *view, const Node *function)
{
    bool is_member = function->parent->kind == NODE_CLASS || !span_is_empty(function->qualifier);
    bool is_users = view->tokens[function->name].zone == ZONE_USER;

    if (view->subject->code_matters && !has(view, function->head, "__device__ constexpr"))
        return false;
    /* The user's plain functions are better made the kernel, or left as the root. */
    if (is_users && !(view->subject->code_matters && is_member) && !view->tree->has_library)
        return false;
    return (view->tree->has_suspects && holds_suspect(view, function->span)) ||
           (is_users && is_member && view->subject->code_matters);
}

void propose_callers(const View *view, const Node *root)
{
    if (root->kind != NODE_ROOT)
        return;
    for (guint i = 1; i < view->syntax->nodes->len; i++) {
        const Node *function = syntax_node(view->syntax, i);
        const char *call;

        if (function->kind != NODE_FUNCTION || !function->child || node_is_local(function) ||
            view->tokens[function->name].zone == ZONE_PRELUDE || !is_worth_a_call(view, function))
            continue;
        for (guint which = 0; (call = nth_fact(view, FACT_CALL, only(function->name), which));
             which++)
            offer(view, function, call);
    }
}
