/* Finds the facts of reducer/facts.h. A plain walk sees only the patterns of templates, so
 * this one starts from ordinary code and follows each reference into the instantiation, whose
 * cursors have the pattern's positions and concrete types. */
#include "reducer/facts.h"
#include "sys/text.h"
#include "clang/candidate.h"

#define SPELLING_LIMIT 400
/* For the types of a call or a kernel, which are written once and stand for much code. */
#define CALL_SPELLING_LIMIT 4000
/* Of each piece of a template, only the first few instantiations give types and values. */
#define INSTANTIATION_LIMIT 3
#define KERNEL_INSTANTIATION_LIMIT 16

typedef struct {
    GHashTable *seen;   /* of cursors */
    GHashTable *visits; /* how often a definition at each offset was walked */
    GArray *queue;      /* of CXCursor */
    guint instantiations;
    bool is_quiet;
} Walk;

static void answer_at(FactKind kind, CXCursor named, const char *text)
{
    unsigned offset = cursor_position(named).offset;

    answer(kind, offset, offset + 1, text);
}

/* NULL for text that cannot be written in a program. */
static char *writable(const char *text, gsize limit)
{
    g_autofree char *plain = text_substitute(text, "(anonymous namespace)::", "");
    bool is_usable = strlen(plain) < limit && !strstr(plain, "(lambda") &&
                     !strstr(plain, "(unnamed") && !strstr(plain, "(anonymous") &&
                     !strstr(plain, "type-parameter");

    return is_usable ? g_steal_pointer(&plain) : NULL;
}

static char *spell(CXType type, gsize limit)
{
    g_autofree char *text = string_take(clang_getTypeSpelling(clang_getCanonicalType(type)));

    return *text && text[0] != '<' && !g_str_equal(text, "auto") ? writable(text, limit) : NULL;
}

static enum CXChildVisitResult find_annotation(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                               G_GNUC_UNUSED CXClientData data)
{
    return cursor.kind == CXCursor_AnnotateAttr ? CXChildVisit_Break : CXChildVisit_Continue;
}

/* See reducer/cuda/clang_view.c. */
static bool is_kernel(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl && clang_Cursor_hasAttrs(cursor) &&
           clang_visitChildren(cursor, find_annotation, NULL);
}

static void follow(Walk *walk, CXCursor cursor)
{
    if (clang_Cursor_isNull(cursor) || clang_isInvalid(cursor.kind) ||
        g_hash_table_contains(walk->seen, &cursor))
        return;
    cursor_table_insert(walk->seen, cursor, NULL);
    g_array_append_val(walk->queue, cursor);
}

static bool is_function(CXCursor cursor)
{
    return cursor.kind == CXCursor_FunctionDecl || cursor.kind == CXCursor_CXXMethod ||
           cursor.kind == CXCursor_Constructor || cursor.kind == CXCursor_Destructor ||
           cursor.kind == CXCursor_ConversionFunction;
}

static bool is_class(CXCursor cursor)
{
    return cursor.kind == CXCursor_StructDecl || cursor.kind == CXCursor_ClassDecl ||
           cursor.kind == CXCursor_UnionDecl;
}

/* What stands between the last pair of angle brackets of `name<...>` or `name<...>(...)`. */
static char *template_arguments(CXCursor instance)
{
    CXPrintingPolicy policy = clang_getCursorPrintingPolicy(instance);

    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_TerseOutput, 1);
    clang_PrintingPolicy_setProperty(policy, CXPrintingPolicy_PolishForDeclaration, 1);

    g_autofree char *text = is_class(instance)
                                ? string_take(clang_getCursorDisplayName(instance))
                                : string_take(clang_getCursorPrettyPrinted(instance, policy));
    g_autofree char *name = cursor_spelling(instance);
    g_autofree char *opening = g_strconcat(name, "<", NULL);
    const char *start = strstr(text, opening);
    clang_PrintingPolicy_dispose(policy);
    if (!start)
        return NULL;
    start += strlen(opening);

    const char *end = start;
    for (int depth = 1; *end && (depth += (*end == '<') - (*end == '>')) > 0;)
        end++;

    g_autofree char *arguments = g_strndup(start, end - start);
    return *end ? writable(arguments, is_kernel(instance) ? CALL_SPELLING_LIMIT : SPELLING_LIMIT)
                : NULL;
}

static bool is_instance(CXCursor cursor)
{
    CXCursor pattern = clang_getSpecializedCursorTemplate(cursor);

    return pattern.kind == CXCursor_FunctionTemplate || pattern.kind == CXCursor_ClassTemplate ||
           pattern.kind == CXCursor_ClassTemplatePartialSpecialization;
}

static enum CXVisitorResult follow_field(CXCursor field, CXClientData walk)
{
    follow(walk, field);
    return CXVisit_Continue;
}

static void follow_type(Walk *walk, CXType type)
{
    type = clang_getCanonicalType(type);
    while (type.kind == CXType_Pointer || type.kind == CXType_LValueReference ||
           type.kind == CXType_RValueReference || type.kind == CXType_ConstantArray)
        type = type.kind == CXType_ConstantArray ? clang_getArrayElementType(type)
                                                 : clang_getPointeeType(type);
    if (type.kind == CXType_Record)
        follow(walk, clang_getTypeDeclaration(type));
}

static bool is_unsigned(CXType type)
{
    if (type.kind == CXType_Enum)
        type = clang_getCanonicalType(clang_getEnumDeclIntegerType(clang_getTypeDeclaration(type)));
    return type.kind >= CXType_Bool && type.kind <= CXType_UInt128;
}

static void tell_value(CXCursor cursor, unsigned start, unsigned end)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    bool is_integer = (type.kind >= CXType_Bool && type.kind <= CXType_LongLong);
    gint64 value;

    if ((is_integer || type.kind == CXType_Enum) && cursor_integer(cursor, &value)) {
        /* From 2^63 on, a decimal literal has no type without its suffix. */
        g_autofree char *text = value < 0 && is_unsigned(type)
                                    ? g_strdup_printf("%" G_GUINT64_FORMAT "u", (guint64)value)
                                    : g_strdup_printf("%" G_GINT64_FORMAT, value);

        answer(FACT_VALUE, start, end, text);
    }
}

static void tell_declaration(CXCursor cursor)
{
    CXType type =
        is_function(cursor) ? clang_getCursorResultType(cursor) : clang_getCursorType(cursor);
    g_autofree char *spelling = spell(type, SPELLING_LIMIT);
    unsigned offset = cursor_position(cursor).offset;

    if (spelling)
        answer_at(FACT_TYPE, cursor, spelling);
    if (cursor.kind != CXCursor_VarDecl && cursor.kind != CXCursor_FieldDecl &&
        cursor.kind != CXCursor_ParmDecl)
        return;
    if (cursor.kind == CXCursor_VarDecl)
        tell_value(cursor, offset, offset + 1);

    long long size = clang_isInvalidDeclaration(cursor) ? 0 : clang_Type_getSizeOf(type);
    g_autofree char *bytes = g_strdup_printf("%lld", size);
    if (size > 0)
        answer_at(FACT_SIZE, cursor, bytes);
}

static void tell_expression(CXCursor cursor, CXCursor target)
{
    unsigned start = cursor_start(cursor).offset, end = cursor_end(cursor).offset;
    g_autofree char *spelling = spell(clang_getCursorType(cursor), SPELLING_LIMIT);

    if (spelling)
        answer(FACT_TYPE, start, end, spelling);
    if (cursor.kind != CXCursor_IntegerLiteral)
        tell_value(cursor, start, end);
    if (cursor.kind != CXCursor_CallExpr || !is_function(target))
        return;

    CXCursor pattern = clang_getSpecializedCursorTemplate(target);
    CXCursor definition = clang_getCursorDefinition(target);
    CXCursor callee = !clang_Cursor_isNull(definition) ? definition
                      : !clang_Cursor_isNull(pattern)  ? pattern
                                                       : target;
    g_autofree char *offset = g_strdup_printf("%u", cursor_position(callee).offset);
    g_autofree char *arguments = is_instance(target) ? template_arguments(target) : NULL;
    answer(FACT_CALLEE, end - 1, end, offset);
    if (arguments)
        answer(FACT_ARGUMENTS, end - 1, end, arguments);
}

static bool is_typed_declaration(CXCursor cursor)
{
    return is_function(cursor) || cursor.kind == CXCursor_VarDecl ||
           cursor.kind == CXCursor_ParmDecl || cursor.kind == CXCursor_FieldDecl ||
           cursor.kind == CXCursor_TypedefDecl || cursor.kind == CXCursor_TypeAliasDecl;
}

static enum CXChildVisitResult visit(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                     CXClientData data)
{
    Walk *walk = data;
    bool is_expression = clang_isExpression(cursor.kind);
    bool refers = is_expression || cursor.kind == CXCursor_TypeRef;
    CXCursor target = refers ? clang_getCursorReferenced(cursor) : clang_getNullCursor();

    if (cursor.kind == CXCursor_FunctionTemplate || cursor.kind == CXCursor_ClassTemplate ||
        cursor.kind == CXCursor_ClassTemplatePartialSpecialization ||
        cursor.kind == CXCursor_TypeAliasTemplateDecl)
        return CXChildVisit_Continue;
    if (is_function(target) && clang_Cursor_isNull(clang_getCursorDefinition(target)))
        answer_at(FACT_USED, target, "0");
    if (is_function(target))
        follow(walk, clang_getCursorDefinition(target));
    else if (is_typed_declaration(target) && target.kind != CXCursor_ParmDecl &&
             !is_function(clang_getCursorSemanticParent(target)))
        follow(walk, target);
    if (is_typed_declaration(cursor) || cursor.kind == CXCursor_TypeRef ||
        cursor.kind == CXCursor_CallExpr)
        follow_type(walk, clang_getCursorType(cursor));
    if (walk->is_quiet)
        return CXChildVisit_Recurse;
    /* An implicit conversion has the extent of its operand, whose own type is the one wanted. */
    if (is_expression && cursor.kind != CXCursor_UnexposedExpr)
        tell_expression(cursor, target);
    else if (is_typed_declaration(cursor) || cursor.kind == CXCursor_TypeRef)
        tell_declaration(cursor);
    return CXChildVisit_Recurse;
}

static void tell_parameters(CXCursor kernel)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(kernel));
    g_autoptr(GString) list = g_string_new(NULL);

    for (int i = 0; i < clang_getNumArgTypes(type); i++) {
        g_autofree char *spelling = string_take(clang_getTypeSpelling(clang_getArgType(type, i)));

        g_string_append_printf(list, "%s%s", i ? ", " : "", spelling);
    }

    g_autofree char *text = writable(list->str, CALL_SPELLING_LIMIT);
    if (text)
        answer_at(FACT_PARAMETERS, kernel, text);
}

static void tell_call(CXCursor function)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(function));
    CXType result = clang_getUnqualifiedType(clang_getNonReferenceType(clang_getResultType(type)));
    CXType owner = clang_getCursorType(clang_getCursorSemanticParent(function));
    g_autofree char *arguments = is_instance(function) ? template_arguments(function) : NULL;
    g_autofree char *class =
        function.kind == CXCursor_FunctionDecl ? g_strdup("") : spell(owner, CALL_SPELLING_LIMIT);
    g_autofree char *returned = spell(result, CALL_SPELLING_LIMIT);

    if (!class || !returned)
        return;

    g_autoptr(GString) call = g_string_new(NULL);
    g_string_printf(call, arguments ? "%s\t<%s>" : "%s\t", class, arguments);
    g_string_append_printf(call, "\t%s", returned);
    for (int i = 0; i < clang_getNumArgTypes(type); i++) {
        g_autofree char *parameter = spell(clang_getArgType(type, i), CALL_SPELLING_LIMIT);

        if (!parameter)
            return;
        g_string_append_printf(call, "\t%s", parameter);
    }
    answer_at(FACT_CALL, function, call->str);
}

/* Instantiations are listed as they are made, so after the code that asked for them. */
static void tell_use(Walk *walk, CXCursor function)
{
    bool is_made = !clang_Cursor_isNull(clang_getSpecializedCursorTemplate(function));
    g_autofree char *turn = g_strdup_printf("%u", is_made ? ++walk->instantiations : 0);

    answer_at(FACT_USED, function, turn);
}

static void walk_definition(Walk *walk, CXCursor definition)
{
    void *offset = GUINT_TO_POINTER(cursor_position(definition).offset);
    guint visits = GPOINTER_TO_UINT(g_hash_table_lookup(walk->visits, offset));

    g_hash_table_insert(walk->visits, offset, GUINT_TO_POINTER(visits + 1));
    walk->is_quiet = visits >= INSTANTIATION_LIMIT &&
                     (visits >= KERNEL_INSTANTIATION_LIMIT || !is_kernel(definition));
    if (is_function(definition) && visits == 0)
        tell_use(walk, definition);
    if (!walk->is_quiet && is_instance(definition)) {
        g_autofree char *arguments = template_arguments(definition);

        if (arguments)
            answer_at(FACT_ARGUMENTS, definition, arguments);
        if (is_kernel(definition))
            tell_parameters(definition);
    }
    if (!walk->is_quiet && is_function(definition) && !is_kernel(definition))
        tell_call(definition);
    if (is_class(definition)) {
        clang_Type_visitFields(clang_getCursorType(definition), follow_field, walk);
    } else {
        visit(definition, definition, walk);
        clang_visitChildren(definition, visit, walk);
    }
}

static bool is_class_marker(CXCursor cursor)
{
    g_autofree char *name = cursor.kind == CXCursor_FunctionDecl ? cursor_spelling(cursor) : NULL;

    return g_strcmp0(name, "__instantiated") == 0 &&
           clang_Cursor_getTemplateArgumentKind(cursor, 0) == CXTemplateArgumentKind_Integral;
}

/* Starts from what is emitted whether or not it is used, and from the instantiations, some of which
 * only implicit calls lead to. */
static enum CXChildVisitResult find_roots(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData walk)
{
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                    cursor.kind == CXCursor_UnexposedDecl || is_class(cursor);

    if (is_class_marker(cursor))
        answer(FACT_USED, clang_Cursor_getTemplateArgumentUnsignedValue(cursor, 0), 0, "1");
    else if (is_typed_declaration(cursor) && clang_isCursorDefinition(cursor) &&
             !(is_function(cursor) && clang_Cursor_isFunctionInlined(cursor) &&
               cursor_in_system_header(cursor) &&
               clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor))))
        follow(walk, cursor);
    return is_scope ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

void tell_facts(CXTranslationUnit unit)
{
    g_autoptr(GHashTable) seen = cursor_table_new(NULL), visits = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    Walk walk = {seen, visits, queue};

    clang_visitChildren(clang_getTranslationUnitCursor(unit), find_roots, &walk);
    for (guint i = 0; i < queue->len; i++)
        walk_definition(&walk, cursor_at(queue, i));
}
