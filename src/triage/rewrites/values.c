/* Rewrites that hide one value from the optimiser. */
#include "triage/reading.h"

/* The asm constraint for a variable, or NULL when we cannot see which register class holds it. */
static const char *constraint_for(const Site *site, const Declarator *variable)
{
    static const char *const classes[][2] = {
        {"bool char int8_t uint8_t", NULL},
        {"short int16_t uint16_t", "+h"},
        {"double", "+d"},
        {"float", "+f"},
        {"long int64_t uint64_t size_t ptrdiff_t intptr_t uintptr_t", "+l"},
    };
    bool points = is_pointer(site, variable);
    Span constness = points ? variable->span : variable->type;

    if (!is_scalar(site, variable) ||
        span_has_word(site, (Span){constness.start, MIN(constness.end, variable->name)}, "const"))
        return NULL;
    for (guint i = 0; !points && i < G_N_ELEMENTS(classes); i++)
        if (span_has_word(site, variable->type, classes[i][0]))
            return classes[i][1];
    return points ? "+l" : "+r";
}

/* `x` or `x.y.z` in `x.y.z = e;`: naming it a second time has no effect. */
static Span assigned_variable(const Site *site)
{
    const Node *node = site->node;
    guint at = node->head.start;

    if (node->kind != NODE_EXPRESSION || !may_have_neighbours(site, node))
        return (Span){0, 0};
    while (site->tokens[at].name && token_is(&site->tokens[at + 1], "."))
        at += 2;
    return site->tokens[at].name && token_in(&site->tokens[at + 1], "= += -= *= |= &= ^=")
               ? (Span){node->head.start, at + 1}
               : (Span){0, 0};
}

void propose_barrier(const Site *site)
{
    Declarator variable;
    bool is_declared = read_initialised_local(site, site->node, &variable);
    Span target = is_declared ? (Span){variable.name, variable.name + 1} : assigned_variable(site);

    if (span_is_empty(target) || site->node->child || !is_device_code(site, site->node, true))
        return;

    const char *constraint = is_declared ? constraint_for(site, &variable) : NULL;
    g_autofree char *name = site_text(site, target);
    /* Giving away the address works for any type, but may cost the variable its register. */
    g_autofree char *statement =
        constraint ? g_strdup_printf("asm volatile(\"\" : \"%s\"(%s));", constraint, name)
                   : g_strdup_printf("asm volatile(\"\" : : \"l\"(&%s) : \"memory\");", name);
    rewrite_add_statement_after(
        site_propose(site, target.start, "put an empty asm barrier on %s", name), site->node,
        statement);
}

/* Whether it may be passed by reference or address, where `volatile` would change the callee. */
static bool has_address_taken(const Site *site, GQuark name, Span scope)
{
    for (guint i = scope.start; i < scope.end; i++)
        if (site->tokens[i].name == name && token_is(&site->tokens[i - 1], "&") &&
            !site->tokens[i - 2].name && !token_in(&site->tokens[i - 2], ") ]"))
            return true;
    return false;
}

static void make_volatile(const Site *site, const Declarator *variable, Span scope)
{
    if (!is_scalar(site, variable) || span_has_word(site, variable->span, "volatile") ||
        has_address_taken(site, site->tokens[variable->name].name, scope))
        return;
    rewrite_insert_before(
        site_propose(site, variable->name, "make %s volatile", site->tokens[variable->name].text),
        is_pointer(site, variable) ? variable->name : variable->type.start, "volatile ");
}

/* A parameter's own qualifiers are no part of the function's type, so callers do not notice. */
void propose_volatile(const Site *site)
{
    const Node *node = site->node;
    Declarator variable;

    if (!is_device_code(site, node, false))
        return;
    /* A constant may be wanted at compile time. */
    if (read_initialised_local(site, node, &variable) &&
        !(span_has_word(site, variable.type, "const") &&
          is_pure(site, span_inside(variable.value)) &&
          !span_has_word(site, variable.value, ". [ ->")))
        make_volatile(site, &variable, node->parent->span);
    if (node->kind != NODE_FUNCTION || span_is_empty(node->body) ||
        node_is_kernel(site->syntax, node) || span_has_word(site, node->head, "constexpr"))
        return;

    g_autoptr(GArray) parameters = syntax_parameters(site->syntax, node->parentheses);
    for (guint i = 0; i < parameters->len; i++)
        make_volatile(site, &g_array_index(parameters, Declarator, i), node->body);
}
