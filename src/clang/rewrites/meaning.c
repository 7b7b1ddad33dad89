#include "clang/rewrites/meaning.h"

#include "sys/text.h"
#include "clang/rewrites/reading.h"

/* A type that a template leaves open is printed as it was spelt, which a rewrite may change. */
static char *declared_type(CXCursor declaration)
{
    CXType type = clang_getCanonicalType(clang_getCursorType(declaration));

    return type_is_dependent(type)
               ? g_strdup("")
               : string_take(clang_getTypeSpelling(clang_getUnqualifiedType(type)));
}

static char *describe_declaration(const char *verb, CXCursor declaration)
{
    g_autofree char *scope = cursor_spelling(clang_getCursorSemanticParent(declaration));
    g_autofree char *name = cursor_spelling(declaration);
    g_autofree char *type = declared_type(declaration);

    return g_strdup_printf("%s %s::%s: %s", verb, scope, name, type);
}

/* NULL for what is none of the four. */
static char *describe(const Element *element)
{
    if (element->kind == CXCursor_VarDecl || element->kind == CXCursor_FieldDecl ||
        element->kind == CXCursor_TypeAliasDecl)
        return describe_declaration("declares", element->cursor);
    if (element->kind == CXCursor_ReturnStmt)
        return g_strdup("returns");

    bool stores = is_assignment(element);
    if (!stores && element->kind != CXCursor_CallExpr)
        return NULL;

    CXCursor meant = clang_getCursorReferenced(stores ? element->child->cursor : element->cursor);
    const char *verb = stores ? "stores" : "calls";
    return clang_isDeclaration(meant.kind) ? describe_declaration(verb, meant) : g_strdup(verb);
}

json_t *describe_meanings(const Unit *unit, const bool *is_wanted)
{
    json_t *meanings = json_array();

    for (guint i = 0; i < unit->patchable->len; i++)
        json_array_append_new(meanings, json_object());
    for (guint i = 0; i < unit->elements->len; i++) {
        const Element *element = unit->elements->pdata[i];
        g_autofree char *deed = is_wanted[element->file->index] ? describe(element) : NULL;

        if (!deed)
            continue;

        const Element *function = enclosing_function(element);
        g_autofree char *where = function ? cursor_spelling(function->cursor) : g_strdup("");
        g_autofree char *line = g_strdup_printf("%s: %s", where, deed);
        /* A type without a name is printed with its position, which a patch moves. */
        g_autofree char *placeless = text_replace(line, " at .*?:\\d+:\\d+\\)", ")");
        g_autofree char *key = text_clean(placeless);
        json_t *meaning = json_array_get(meanings, element->file->index);

        json_object_set_new(meaning, key, json_integer(json_get_integer(meaning, key) + 1));
    }
    return meanings;
}
