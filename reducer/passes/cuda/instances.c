#include "reducer/passes/cuda/instances.h"

#define INSTANCE_LIMIT 3
#define USES_READ 30

static bool are_alike(const GArray *a, const GArray *b)
{
    for (guint i = 0; i < a->len && a->len == b->len; i++)
        if (g_array_index(a, Token, i).text != g_array_index(b, Token, i).text)
            return false;
    return a->len == b->len;
}

/* Takes over `arguments`. */
static void add_instance(const View *view, const Node *template, GPtrArray *instances,
                         GArray *arguments)
{
    g_autoptr(Bindings) bindings = bindings_new();
    bool is_wanted =
        instances->len < INSTANCE_LIMIT &&
        bind_template(view, bindings, template_list(view, template), arguments, SYNTAX_NONE);

    for (guint i = 0; is_wanted && i < instances->len; i++)
        is_wanted = !are_alike(instances->pdata[i], arguments);
    if (is_wanted)
        g_ptr_array_add(instances, arguments);
    else
        g_array_unref(arguments);
}

GPtrArray *instances_of(const View *view, const Node *template)
{
    GPtrArray *instances = g_ptr_array_new_with_free_func((GDestroyNotify)g_array_unref);
    g_autoptr(GArray) uses =
        name_of(view, template) ? uses_of(view, template, template->name) : NULL;

    for (guint i = 0; uses && i < MIN(uses->len, USES_READ); i++) {
        Span written = span_inside(syntax_group(view->syntax, index_at(uses, i) + 1, "<"));

        if (!span_is_empty(written) && !depends_on_scope(view, written))
            add_instance(view, template, instances, tokens_of_span(view, written));
    }
    for (guint which = 0, written = instances->len; written == 0; which++) {
        const char *deduced = nth_fact(view, FACT_ARGUMENTS, only(template->name), which);

        if (!deduced)
            break;
        add_instance(view, template, instances, tokens_of_text(view, deduced));
    }
    return instances;
}

void offer_for_instances(const View *view, const Node *node, InstanceOffer offer)
{
    if (span_length(template_list(view, outermost(node))) <= 2) {
        offer(view, node, NULL, 0);
        return;
    }

    g_autoptr(GPtrArray) instances = instances_of(view, outermost(node));
    for (guint i = 0; i < instances->len; i++)
        offer(view, node, instances->pdata[i], i);
}
