/* Rewrites that spell out what the front end would work out: a struct's name, a constant's value,
 * the type that `auto` stands for. The generated code stays the same. */
#include "sys/text.h"
#include "clang/rewrites/reading.h"
#include "clang/rewrites/settled.h"

/* With the typedef's own name for a tag, the struct keeps its linkage name, and C accepts it. */
void propose_struct_tag(const Site *site)
{
    const Element *alias = site->element, *definition = alias->child;

    if (alias->kind != CXCursor_TypedefDecl || !definition ||
        !clang_isDeclaration(definition->kind))
        return;

    Span span = site_written_span(site, definition);
    guint name = site_name(site, alias);
    CXType meant = clang_getCanonicalType(clang_getTypedefDeclUnderlyingType(alias->cursor));
    if (span_is_empty(span) || name != span.end || !token_is(&site->tokens[span.start + 1], "{") ||
        !clang_equalTypes(meant, element_type(definition)))
        return;

    const char *text = site->tokens[name].text, *keyword = site->tokens[span.start].text;
    /* Within the braces the name would come to mean the struct itself. */
    for (const Element *member = definition->child; member; member = member->next)
        if (element_mentions(member, text))
            return;
    if (file_has_word(site->file, span, text))
        return;

    g_autofree char *tagged = g_strconcat(keyword, " ", text, NULL);
    rewrite_replace(site,
                    site_propose(site, span.start, "give the unnamed %s %s a tag", keyword, text),
                    (Span){span.start, span.start + 1}, tagged);
}

/* A literal with this suffix has the constant's own type, so overloads and `auto` see no change. */
static const char *literal_suffix(CXType type)
{
    switch (type.kind) {
    case CXType_Int:
        return "";
    case CXType_UInt:
        return "U";
    case CXType_Long:
        return "L";
    case CXType_ULong:
        return "UL";
    case CXType_LongLong:
        return "LL";
    case CXType_ULongLong:
        return "ULL";
    default:
        return NULL;
    }
}

static bool is_call_argument(const Element *element)
{
    CXCursor call = element->parent->cursor;

    for (int i = 0; call.kind == CXCursor_CallExpr && i < clang_Cursor_getNumArguments(call); i++)
        if (clang_hashCursor(clang_Cursor_getArgument(call, i)) ==
            clang_hashCursor(element->cursor))
            return true;
    return false;
}

/* A whole template argument or array bound. libclang hangs those on what has the type. */
static bool is_bound_or_argument(const Site *site, const Element *use)
{
    Span span = site_written_span(site, use);

    if (use->kind != CXCursor_DeclRefExpr || span_length(span) != 1 ||
        !token_in(&site->tokens[span.start - 1], "< , [") ||
        !token_in(&site->tokens[span.end], "> , ]"))
        return false;
    while (use->parent->kind == CXCursor_UnexposedExpr && element_has_one_child(use->parent))
        use = use->parent;

    enum CXCursorKind holder = use->parent->kind;
    return clang_isDeclaration(holder) || holder == CXCursor_CXXBaseSpecifier ||
           holder == CXCursor_DeclRefExpr || holder == CXCursor_UnaryExpr ||
           ((holder == CXCursor_CXXFunctionalCastExpr || holder == CXCursor_CXXStaticCastExpr ||
             holder == CXCursor_CXXReinterpretCastExpr || holder == CXCursor_CStyleCastExpr) &&
            use->next) ||
           (holder == CXCursor_CallExpr && !is_call_argument(use));
}

void propose_constant_value(const Site *site)
{
    const Element *constant = site->element;
    const GPtrArray *uses =
        constant->kind == CXCursor_VarDecl ? unit_uses(site->unit, constant->cursor) : NULL;
    const char *suffix = uses ? literal_suffix(element_type(constant)) : NULL;
    gint64 value;

    if (!suffix || !clang_isConstQualifiedType(element_type(constant)) ||
        unit_has_error_in(site->unit, constant) || !cursor_integer(constant->cursor, &value) ||
        value < 0)
        return;

    g_autofree char *literal = g_strdup_printf("%" G_GINT64_FORMAT "%s", value, suffix);
    g_autofree char *name = cursor_spelling(constant->cursor);
    json_t *rewrite = NULL;
    guint last = 0;
    for (guint i = 0; i < uses->len; i++) {
        Site at = *site;

        at.element = uses->pdata[i];

        Span span = site_span(site, at.element);
        /* libclang shows a type twice where two declarators share it. */
        if (span.start <= last || !is_bound_or_argument(site, at.element) ||
            !is_settled(&at, at.element->cursor))
            continue;
        if (!rewrite)
            rewrite = site_propose(site, span.start, "write %s in place of the constant %s",
                                   literal, name);
        rewrite_replace(site, rewrite, span, literal);
        last = span.start;
    }
}

/* Whether the name that libclang prints for it reaches it from the global namespace. */
static bool has_global_name(CXType type)
{
    type = clang_getCanonicalType(type);
    if (type.kind == CXType_Pointer || type_is_reference(type))
        return has_global_name(clang_getPointeeType(type));
    if (type.kind != CXType_Record && type.kind != CXType_Enum)
        return type.kind == CXType_Void || is_scalar_type(type);
    for (int i = 0; i < clang_Type_getNumTemplateArguments(type); i++) {
        CXType argument = clang_Type_getTemplateArgumentAsType(type, i);

        if (argument.kind != CXType_Invalid && !has_global_name(argument))
            return false;
    }
    for (CXCursor scope = clang_getTypeDeclaration(type); clang_isDeclaration(scope.kind);
         scope = clang_getCursorSemanticParent(scope))
        if (kind_is_function(scope.kind) || clang_getCXXAccessSpecifier(scope) > CX_CXXPublic)
            return false;
    return true;
}

/* With `::` before each name, which nothing nearer can then hide. NULL where it has no plain name.
 */
static char *spell_type(CXType type)
{
    g_autofree char *spelling = string_take(clang_getTypeSpelling(type));

    if (!has_global_name(type) || !text_matches(spelling, "\\A[\\w:<>, *&]+\\z"))
        return NULL;

    g_autoptr(Source) words = source_lex(LANGUAGE_CUDA, spelling, "");
    GString *text = g_string_new(spelling);
    for (guint i = words->count; i-- > 0;)
        if (words->tokens[i].name && !token_is(&words->tokens[i] - 1, "::"))
            g_string_insert(text, words->tokens[i].id, "::");
    return g_string_free(text, false);
}

void propose_explicit_type(const Site *site)
{
    const Element *variable = initialised_local(site, site->element);

    if (!variable || !type_is_deduced(clang_getCursorType(variable->cursor)) ||
        type_is_dependent(element_type(variable)))
        return;

    Span written = {site_span(site, variable).start, site_name(site, variable)};
    for (guint i = written.start; i < written.end; i++)
        if (!token_in(&site->tokens[i], "auto const volatile * & &&"))
            return;

    g_autofree char *type = spell_type(element_type(variable));
    if (!type || !token_is(&site->tokens[written.end + 1], "=") ||
        token_is(&site->tokens[written.end + 2], "{") || unit_has_error_in(site->unit, variable) ||
        !is_settled(site, variable->cursor))
        return;

    const char *name = site->tokens[written.end].text;
    g_autofree char *declared =
        g_strconcat(type, text_matches(type, "[*&]\\z") ? "" : " ", name, NULL);
    rewrite_replace(site,
                    site_propose(site, written.start, "declare %s as %s, not auto", name, type),
                    (Span){written.start, written.end + 1}, declared);
}
