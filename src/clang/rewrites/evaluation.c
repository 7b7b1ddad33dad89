#include "clang/rewrites/evaluation.h"

#include "clang/rewrites/reading.h"

/* clang reads threadIdx.x and its kin as properties, which have no type of their own. */
static bool is_thread_coordinate(const Element *element)
{
    if (element->kind != CXCursor_MemberRefExpr || !element->child)
        return false;

    const Element *object = element_stripped(element->child);
    g_autofree char *type = string_take(clang_getTypeSpelling(element_type(object)));
    return object->kind == CXCursor_DeclRefExpr && strstr(type, "__cuda_builtin_");
}

static bool is_literal(const Element *element)
{
    return (element->kind >= CXCursor_IntegerLiteral &&
            element->kind <= CXCursor_CharacterLiteral) ||
           element->kind == CXCursor_CXXBoolLiteralExpr ||
           element->kind == CXCursor_CXXNullPtrLiteralExpr ||
           element->kind == CXCursor_CXXThisExpr || clang_isReference(element->kind) ||
           is_thread_coordinate(element);
}

static bool is_dereference(const Element *element)
{
    return element->kind == CXCursor_ArraySubscriptExpr ||
           element->kind == CXCursor_MemberRefExpr ||
           (element->kind == CXCursor_UnaryOperator &&
            clang_getCursorUnaryOperatorKind(element->cursor) == CXUnaryOperator_Deref);
}

/* Its value follows from its operands alone. */
static bool only_computes(const Element *element)
{
    switch (element->kind) {
    case CXCursor_UnexposedExpr:
        return element_has_one_child(element);
    case CXCursor_UnaryOperator:
    case CXCursor_BinaryOperator:
        return !is_assignment(element) && !is_dereference(element);
    case CXCursor_ParenExpr:
    case CXCursor_ConditionalOperator:
    case CXCursor_CStyleCastExpr:
    case CXCursor_CXXStaticCastExpr:
    case CXCursor_CXXReinterpretCastExpr:
    case CXCursor_CXXConstCastExpr:
    case CXCursor_CXXFunctionalCastExpr:
        return true;
    default:
        return false;
    }
}

static bool has_known_quiet_type(const Element *element)
{
    CXType type = element_type(element);

    return !clang_isVolatileQualifiedType(type) &&
           (is_scalar_type(type) || type.kind == CXType_Record ||
            type.kind == CXType_FunctionProto || type.kind == CXType_ConstantArray ||
            type.kind == CXType_IncompleteArray);
}

bool only_reads(const Element *expression)
{
    if (is_literal(expression))
        return true;
    if (!has_known_quiet_type(expression) ||
        !(only_computes(expression) || is_dereference(expression) ||
          expression->kind == CXCursor_DeclRefExpr))
        return false;
    for (const Element *child = expression->child; child; child = child->next)
        if (!only_reads(child))
            return false;
    return true;
}

static bool names_what_cannot_change(const Site *site, const Element *name)
{
    CXCursor meant = clang_getCursorReferenced(name->cursor);
    CXType type = clang_getCanonicalType(clang_getCursorType(meant));

    return kind_is_function(meant.kind) || meant.kind == CXCursor_EnumConstantDecl ||
           meant.kind == CXCursor_NonTypeTemplateParameter ||
           (meant.kind == CXCursor_VarDecl && is_scalar_type(type) &&
            clang_isConstQualifiedType(type)) ||
           (meant.kind == CXCursor_VarDecl && type.kind == CXType_ConstantArray) ||
           variable_is_private(site, meant);
}

bool is_inert(const Site *site, const Element *expression)
{
    if (is_literal(expression))
        return true;
    if (!has_known_quiet_type(expression))
        return false;
    if (expression->kind == CXCursor_DeclRefExpr)
        return names_what_cannot_change(site, expression);
    for (const Element *child = expression->child; child; child = child->next)
        if (!is_inert(site, child))
            return false;
    return only_computes(expression);
}

bool has_inert_address(const Site *site, const Element *expression)
{
    if (expression->kind == CXCursor_DeclRefExpr)
        return true;
    for (const Element *child = expression->child; child; child = child->next) {
        bool is_object = element_type(child).kind == CXType_Record;

        if (!(is_object ? has_inert_address(site, child) : is_inert(site, child)))
            return false;
    }
    return is_dereference(expression) || only_computes(expression);
}

static bool copies_unseen(CXType type)
{
    return is_scalar_type(type) || (type.kind == CXType_Record && clang_isPODType(type));
}

static enum CXVisitorResult check_capture(CXCursor field, CXClientData is_plain)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(field));

    *(bool *)is_plain &= type_is_reference(type) || copies_unseen(type);
    return CXVisit_Continue;
}

/* A closure is no POD, but holds nothing save its captures. */
static bool lambda_copies_unseen(const Element *lambda)
{
    CXType closure = element_type(lambda);
    bool is_plain = closure.kind == CXType_Record && !type_is_dependent(closure);

    if (is_plain)
        clang_Type_visitFields(closure, check_capture, &is_plain);
    return is_plain;
}

/* Whether a reference binds to it as it is, with no temporary. */
static bool is_object_itself(const Element *argument)
{
    const Element *inner = element_stripped(argument);

    return types_match_unqualified(element_type(argument), element_type(inner)) &&
           (is_dereference(inner) ||
            (inner->kind == CXCursor_DeclRefExpr &&
             clang_getCursorReferenced(inner->cursor).kind != CXCursor_EnumConstantDecl));
}

static const Element *child_for(const Element *parent, CXCursor expression)
{
    const Element *child = parent->child;

    /* Cursors for one expression differ by how they were reached, but their hashes do not. */
    while (child && clang_hashCursor(child->cursor) != clang_hashCursor(expression))
        child = child->next;
    return child;
}

/* A member operator has its object as one more argument, before the others. */
static bool binds_no_temporary(const Element *call)
{
    CXCursor callee = clang_getCursorReferenced(call->cursor);
    CXType signature = clang_getCanonicalType(clang_getCursorType(callee));
    int parameters = clang_getNumArgTypes(signature);
    int extra = clang_Cursor_getNumArguments(call->cursor) - parameters;

    if (!kind_is_function(callee.kind) || parameters < 0 || extra < 0 ||
        clang_isFunctionTypeVariadic(signature))
        return false;
    for (int i = 0; i < parameters; i++) {
        const Element *argument =
            child_for(call, clang_Cursor_getArgument(call->cursor, i + extra));

        if (type_is_reference(clang_getArgType(signature, i)) &&
            !(argument && is_object_itself(argument)))
            return false;
    }
    return true;
}

static bool returns_a_value(const Element *call)
{
    CXType result = clang_getCursorResultType(clang_getCursorReferenced(call->cursor));

    return !type_is_reference(clang_getCanonicalType(result)) &&
           copies_unseen(element_type(call)) && !clang_isConstQualifiedType(element_type(call));
}

static bool leaves_nothing_behind(const Element *element)
{
    if (is_literal(element))
        return true;
    if (element->kind == CXCursor_CallExpr) {
        if (!binds_no_temporary(element))
            return false;
    } else if (!only_computes(element) && !is_dereference(element) &&
               element->kind != CXCursor_DeclRefExpr) {
        return false;
    }
    for (const Element *child = element->child; child; child = child->next)
        if ((child->kind == CXCursor_CallExpr && !is_scalar_type(element_type(child))) ||
            !leaves_nothing_behind(child))
            return false;
    return true;
}

bool may_stand_alone(const Element *expression)
{
    if (expression->kind != CXCursor_LambdaExpr)
        return expression->kind == CXCursor_CallExpr && returns_a_value(expression) &&
               leaves_nothing_behind(expression);
    for (const Element *capture = expression->child; capture; capture = capture->next)
        if (clang_isExpression(capture->kind) && !only_reads(capture))
            return false;
    return lambda_copies_unseen(expression);
}
