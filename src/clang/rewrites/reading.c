#include "clang/rewrites/reading.h"

#include "sys/text.h"

bool type_is_integer(CXType type)
{
    return (type.kind >= CXType_UShort && type.kind <= CXType_ULongLong) ||
           (type.kind >= CXType_Short && type.kind <= CXType_LongLong);
}

bool is_scalar_type(CXType type)
{
    return (type.kind >= CXType_Bool && type.kind <= CXType_NullPtr) ||
           type.kind == CXType_Pointer || type.kind == CXType_Enum;
}

bool type_is_reference(CXType type)
{
    return type.kind == CXType_LValueReference || type.kind == CXType_RValueReference;
}

bool types_match_unqualified(CXType a, CXType b)
{
    return a.kind != CXType_Invalid && b.kind != CXType_Invalid &&
           clang_equalTypes(clang_getUnqualifiedType(a), clang_getUnqualifiedType(b));
}

bool type_is_deduced(CXType type)
{
    while (type.kind == CXType_Pointer || type_is_reference(type))
        type = clang_getPointeeType(type);
    return type.kind == CXType_Auto;
}

bool type_is_dependent(CXType type)
{
    long long size = clang_Type_getSizeOf(type);

    return size == CXTypeLayoutError_Dependent || size == CXTypeLayoutError_Undeduced ||
           size == CXTypeLayoutError_Invalid;
}

/* libclang tells this only by printing the declaration. */
bool function_is_constexpr(CXCursor function)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(function);

    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);

    g_autofree char *head = string_take(clang_getCursorPrettyPrinted(function, policy));
    clang_PrintingPolicy_dispose(policy);
    return text_matches(head, "\\bconst(expr|eval)\\b");
}

const Element *enclosing_function(const Element *element)
{
    while (element && !kind_is_function(element->kind))
        element = element->parent;
    return element;
}

const Element *element_child(const Element *element, enum CXCursorKind kind)
{
    const Element *child = element->child;

    while (child && child->kind != kind)
        child = child->next;
    return child;
}

bool is_device_code(const Element *element, bool only)
{
    const Element *function = enclosing_function(element);

    return function &&
           (element_child(function, CXCursor_CUDADeviceAttr) ||
            element_child(function, CXCursor_CUDAGlobalAttr)) &&
           !(only && (element_child(function, CXCursor_CUDAHostAttr) ||
                      function_is_constexpr(function->cursor)));
}

const Element *element_stripped(const Element *element)
{
    while ((element->kind == CXCursor_ParenExpr || element->kind == CXCursor_UnexposedExpr) &&
           element_has_one_child(element))
        element = element->child;
    return element;
}

bool is_plain_assignment(const Element *element)
{
    return element->kind == CXCursor_BinaryOperator &&
           clang_getCursorBinaryOperatorKind(element->cursor) == CXBinaryOperator_Assign;
}

bool is_assignment(const Element *element)
{
    enum CXUnaryOperatorKind unary = element->kind == CXCursor_UnaryOperator
                                         ? clang_getCursorUnaryOperatorKind(element->cursor)
                                         : CXUnaryOperator_Invalid;

    return is_plain_assignment(element) || element->kind == CXCursor_CompoundAssignOperator ||
           (unary >= CXUnaryOperator_PostInc && unary <= CXUnaryOperator_PreDec);
}

/* An attribute may move it elsewhere, as __shared__ does. */
bool variable_is_automatic(CXCursor variable)
{
    return (variable.kind == CXCursor_VarDecl || variable.kind == CXCursor_ParmDecl) &&
           clang_Cursor_hasVarDeclGlobalStorage(variable) == 0 &&
           !clang_Cursor_hasAttrs(variable) && !clang_isInvalidDeclaration(variable);
}

const Element *initialised_local(const Site *site, const Element *statement)
{
    if (!statement || statement->kind != CXCursor_DeclStmt || !element_has_one_child(statement) ||
        !variable_is_automatic(statement->child->cursor) || !site_may_insert_after(site, statement))
        return NULL;

    guint name = site_name(site, statement->child);
    return name != G_MAXUINT && token_in(&site->tokens[name + 1], "= { (") &&
                   !clang_Cursor_isNull(
                       clang_Cursor_getVarDeclInitializer(statement->child->cursor))
               ? statement->child
               : NULL;
}

static bool is_pointer_or_array(CXType type)
{
    return type.kind == CXType_Pointer || clang_getArrayElementType(type).kind != CXType_Invalid;
}

/* A template shows no conversions where a type is open, but these operators cannot be overloaded
 * for a pointer. */
static bool is_read_in_template(const Element *use)
{
    const Element *parent = use->parent;
    bool is_pointer = element_type(use).kind == CXType_Pointer;

    if (parent->kind == CXCursor_ArraySubscriptExpr)
        return is_pointer_or_array(element_type(parent->child));
    if (parent->kind == CXCursor_UnaryOperator)
        return is_pointer &&
               clang_getCursorUnaryOperatorKind(parent->cursor) == CXUnaryOperator_Deref;
    return is_plain_assignment(parent) && use != parent->child &&
           is_scalar_type(element_type(parent->child));
}

/* A read is an implicit conversion to the same type without qualifiers. Binding a reference needs
 * none, or one that adds `const`. */
static bool is_read(const Element *use)
{
    CXType type = element_type(use->parent);

    return (use->parent->kind == CXCursor_UnexposedExpr && element_has_one_child(use->parent) &&
            types_match_unqualified(type, element_type(use)) && !clang_isConstQualifiedType(type) &&
            !clang_isVolatileQualifiedType(type)) ||
           is_read_in_template(use);
}

/* The result of an assignment is the variable again, so it must be dropped or read. */
static bool is_assigned(const Element *use)
{
    const Element *assignment = use->parent, *user = assignment->parent;

    return is_assignment(assignment) && assignment->child == use &&
           ((clang_isStatement(user->kind) && user->kind != CXCursor_ReturnStmt) ||
            is_read(assignment));
}

static const Element *enclosing_body(const Element *element)
{
    while (element && !kind_is_function(element->kind) && element->kind != CXCursor_LambdaExpr)
        element = element->parent;
    return element;
}

/* A use in a branch that is not taken, or in a statement that libclang dropped, has no cursor. */
static bool all_mentions_are_resolved(const Site *site, const Element *body, CXCursor variable)
{
    g_autofree char *name = cursor_spelling(variable);
    g_autoptr(GHashTable) resolved = g_hash_table_new(NULL, NULL);
    Span span = site_span(site, body);

    for (const Element *at = body; at; at = element_following(at, body))
        if (at->kind == CXCursor_DeclRefExpr || at->kind == CXCursor_MemberRefExpr ||
            clang_isDeclaration(at->kind))
            g_hash_table_add(resolved, GUINT_TO_POINTER(cursor_position(at->cursor).offset));
    for (guint i = span.start; i < span.end; i++)
        if (token_is(&site->tokens[i], name) &&
            !g_hash_table_contains(resolved, GUINT_TO_POINTER(site->tokens[i].id)))
            return false;
    return !span_is_empty(span);
}

bool variable_is_private(const Site *site, CXCursor variable)
{
    const Element *body = enclosing_body(site->element);
    const GPtrArray *uses = unit_uses(site->unit, variable);
    CXType type = clang_getCanonicalType(clang_getCursorType(variable));

    if (!body || !variable_is_automatic(variable) || !is_scalar_type(type) ||
        clang_isVolatileQualifiedType(type) ||
        !span_covers(site_span(site, body), file_span(site->unit, site->file, variable)))
        return false;
    for (guint i = 0; uses && i < uses->len; i++) {
        const Element *use = uses->pdata[i];

        while (use->parent->kind == CXCursor_ParenExpr)
            use = use->parent;
        if (enclosing_body(use) != body ||
            !(is_read(use) || is_assigned(use) || use->parent->kind == CXCursor_GCCAsmStmt))
            return false;
    }
    return all_mentions_are_resolved(site, body, variable);
}

bool element_mentions(const Element *root, const char *name)
{
    for (const Element *at = root; at; at = element_following(at, root)) {
        CXCursor meant = clang_getCursorReferenced(at->cursor);
        g_autofree char *spelling =
            cursor_spelling(clang_Cursor_isNull(meant) ? at->cursor : meant);

        if (g_str_equal(spelling, name))
            return true;
    }
    return false;
}
