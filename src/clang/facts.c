/* The request `facts`: see reducer/facts.h. A plain walk sees only the patterns of templates, so
 * this one starts from ordinary code and follows each reference into the instantiation, whose
 * cursors have the pattern's positions and concrete types. */
#include "reducer/facts.h"
#include "clang/candidate.h"
#include "clang/request.h"

#define SPELLING_LIMIT 400
/* Of each piece of a template, only the first few instantiations give types and values. */
#define INSTANTIATION_LIMIT 3

typedef struct {
    GHashTable *seen;   /* of cursors */
    GHashTable *visits; /* how often a definition at each offset was walked */
    GArray *queue;      /* of CXCursor */
    bool is_quiet;
} Walk;

static void answer_at(FactKind kind, CXCursor named, const char *text)
{
    unsigned offset = cursor_position(named).offset;

    answer(kind, offset, offset + 1, text);
}

/* NULL for a type that cannot be written down. */
static char *spell(CXType type)
{
    g_autofree char *text = string_take(clang_getTypeSpelling(clang_getCanonicalType(type)));
    bool is_usable = *text && strlen(text) < SPELLING_LIMIT && !strstr(text, "(lambda") &&
                     !strstr(text, "(unnamed") && !strstr(text, "(anonymous") &&
                     !strstr(text, "type-parameter") && text[0] != '<' &&
                     !g_str_equal(text, "auto");

    return is_usable ? g_steal_pointer(&text) : NULL;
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
    if (!start || strstr(text, "(lambda") || strstr(text, "(unnamed"))
        return NULL;
    start += strlen(opening);

    const char *end = start;
    for (int depth = 1; *end && (depth += (*end == '<') - (*end == '>')) > 0;)
        end++;
    return *end && end - start < SPELLING_LIMIT ? g_strndup(start, end - start) : NULL;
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

static void tell_value(CXCursor cursor, unsigned start, unsigned end)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(cursor));
    bool is_integer = (type.kind >= CXType_Bool && type.kind <= CXType_LongLong);
    gint64 value;

    if ((is_integer || type.kind == CXType_Enum) && cursor_integer(cursor, &value)) {
        g_autofree char *text = g_strdup_printf("%" G_GINT64_FORMAT, value);

        answer(FACT_VALUE, start, end, text);
    }
}

static void tell_declaration(CXCursor cursor)
{
    CXType type =
        is_function(cursor) ? clang_getCursorResultType(cursor) : clang_getCursorType(cursor);
    g_autofree char *spelling = spell(type);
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
    g_autofree char *spelling = spell(clang_getCursorType(cursor));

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
        answer_at(FACT_USED, target, "1");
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

static void walk_definition(Walk *walk, CXCursor definition)
{
    void *offset = GUINT_TO_POINTER(cursor_position(definition).offset);
    guint visits = GPOINTER_TO_UINT(g_hash_table_lookup(walk->visits, offset));

    g_hash_table_insert(walk->visits, offset, GUINT_TO_POINTER(visits + 1));
    walk->is_quiet = visits >= INSTANTIATION_LIMIT;
    if (is_function(definition) && visits == 0)
        answer_at(FACT_USED, definition, "1");
    if (!walk->is_quiet && is_instance(definition)) {
        g_autofree char *arguments = template_arguments(definition);

        if (arguments)
            answer_at(FACT_ARGUMENTS, definition, arguments);
    }
    if (is_class(definition)) {
        clang_Type_visitFields(clang_getCursorType(definition), follow_field, walk);
    } else {
        visit(definition, definition, walk);
        clang_visitChildren(definition, visit, walk);
    }
}

/* Starts from what is emitted whether or not it is used, and from the instantiations, some of which
 * only implicit calls lead to. */
static enum CXChildVisitResult find_roots(CXCursor cursor, G_GNUC_UNUSED CXCursor parent,
                                          CXClientData walk)
{
    bool is_scope = cursor.kind == CXCursor_Namespace || cursor.kind == CXCursor_LinkageSpec ||
                    cursor.kind == CXCursor_UnexposedDecl || is_class(cursor);

    if (is_typed_declaration(cursor) && clang_isCursorDefinition(cursor) &&
        !(is_function(cursor) && clang_Cursor_isFunctionInlined(cursor) &&
          cursor_in_system_header(cursor) &&
          clang_Cursor_isNull(clang_getSpecializedCursorTemplate(cursor))))
        follow(walk, cursor);
    return is_scope ? CXChildVisit_Recurse : CXChildVisit_Continue;
}

int request_facts(int argc, char **argv)
{
    g_auto(Candidate) candidate = {0};

    if (!candidate_parse(&candidate, argc, argv))
        return 1;

    g_autoptr(GHashTable) seen = cursor_table_new(NULL), visits = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(CXCursor));
    Walk walk = {seen, visits, queue};
    clang_visitChildren(clang_getTranslationUnitCursor(candidate.unit), find_roots, &walk);
    for (guint i = 0; i < queue->len; i++)
        walk_definition(&walk, cursor_at(queue, i));
    return 0;
}
