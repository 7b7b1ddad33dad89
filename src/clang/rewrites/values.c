/* Rewrites that hide one value from the optimiser. */
#include "clang/rewrites/reading.h"
#include "clang/rewrites/settled.h"

/* The asm constraint for a variable, or NULL when it has none, or another one in another
 * configuration. */
static const char *constraint_for(const Site *site, const Element *variable)
{
    CXType type = element_type(variable);

    if (clang_isConstQualifiedType(type))
        return NULL;
    if (type.kind == CXType_Pointer)
        return "+l";
    if (type_is_deduced(clang_getCursorType(variable->cursor)) &&
        !is_settled(site, variable->cursor))
        return NULL;
    for (const Element *part = variable->child; part; part = part->next)
        if (part->kind == CXCursor_TypeRef && !is_settled(site, part->cursor))
            return NULL;
    if (file_has_macro(site->file,
                       (Span){site_span(site, variable).start, site_name(site, variable)}))
        return NULL;
    if (type.kind == CXType_Float || type.kind == CXType_Double)
        return type.kind == CXType_Float ? "+f" : "+d";
    if (!type_is_integer(type))
        return NULL;
    return clang_Type_getSizeOf(type) == 2 ? "+h" : clang_Type_getSizeOf(type) == 4 ? "+r" : "+l";
}

/* `x` or `x.y.z` in `x.y.z = e;`: naming it a second time has no effect. */
static const Element *assigned_variable(const Site *site)
{
    const Element *statement = site->element;

    if (!(is_plain_assignment(statement) || statement->kind == CXCursor_CompoundAssignOperator) ||
        !site_may_insert_after(site, statement))
        return NULL;

    const Element *target = statement->child, *object = target;
    Span span = site_written_span(site, target);
    while (object->kind == CXCursor_MemberRefExpr && object->child)
        object = object->child;
    return object->kind == CXCursor_DeclRefExpr && !span_is_empty(span) &&
                   !file_has_macro(site->file, span) && !file_has_word(site->file, span, "->") &&
                   !clang_Cursor_isBitField(clang_getCursorReferenced(target->cursor))
               ? target
               : NULL;
}

static bool is_compile_time_constant(const Site *site, const Element *variable)
{
    gint64 value;

    return file_has_word(site->file, site_span(site, variable), "constexpr") ||
           (clang_isConstQualifiedType(element_type(variable)) &&
            cursor_integer(variable->cursor, &value));
}

void propose_barrier(const Site *site)
{
    const Element *variable = initialised_local(site, site->element);
    const Element *target = variable ? variable : assigned_variable(site);

    if (!target || !is_device_code(target, true) ||
        clang_isVolatileQualifiedType(element_type(target)) ||
        (variable && is_compile_time_constant(site, variable)))
        return;

    Span span = variable ? (Span){site_name(site, variable), site_name(site, variable) + 1}
                         : site_span(site, target);
    const char *constraint = variable ? constraint_for(site, variable) : NULL;
    g_autofree char *name = file_text(site->file, span);
    /* Giving away the address works for any type, but may cost the variable its register. A class
     * may have an operator& of its own. */
    g_autofree char *address = g_strdup_printf(
        is_scalar_type(element_type(target)) ? "&%s" : "__builtin_addressof(%s)", name);
    g_autofree char *statement =
        constraint ? g_strdup_printf("asm volatile(\"\" : \"%s\"(%s));", constraint, name)
                   : g_strdup_printf("asm volatile(\"\" : : \"l\"(%s) : \"memory\");", address);
    rewrite_add_statement_after(
        site, site_propose(site, span.start, "put an empty asm barrier on %s", name), statement);
}

/* Where a variable is passed by reference or named in decltype, `volatile` would change types. */
static void make_volatile(const Site *site, const Element *variable)
{
    guint name = site_name(site, variable);

    if (name == G_MAXUINT || !site->tokens[name].name || !unit_uses(site->unit, variable->cursor) ||
        is_compile_time_constant(site, variable) || !variable_is_private(site, variable->cursor))
        return;

    Span type = {site_span(site, variable).start, name};
    bool is_before_name =
        file_has_word(site->file, type, "* (") || file_has_macro(site->file, type);
    rewrite_insert_before(site,
                          site_propose(site, name, "make %s volatile", site->tokens[name].text),
                          is_before_name ? name : type.start, "volatile ");
}

/* A parameter's own qualifiers are no part of the function's type, so callers do not notice. */
void propose_volatile(const Site *site)
{
    const Element *element = site->element, *variable = initialised_local(site, element);
    const Element *function = enclosing_function(element);

    if (!(variable || element == function) || !is_device_code(element, false) ||
        function_is_constexpr(function->cursor))
        return;
    if (variable) {
        make_volatile(site, variable);
    } else if (element_child(function, CXCursor_CompoundStmt) &&
               !element_child(function, CXCursor_CUDAGlobalAttr)) {
        for (const Element *parameter = function->child; parameter; parameter = parameter->next)
            if (parameter->kind == CXCursor_ParmDecl)
                make_volatile(site, parameter);
    }
}
