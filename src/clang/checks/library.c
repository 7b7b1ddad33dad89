/* Finds a function's row by its name and where it is declared. */
#include "clang/checks/library.h"

#include "sys/text.h"

static const LibraryFunction functions[] = {
#include "clang/checks/library.def"
};

static char *outermost_namespace(CXCursor cursor)
{
    char *name = NULL;

    for (; clang_isDeclaration(cursor.kind); cursor = clang_getCursorSemanticParent(cursor))
        if (cursor.kind == CXCursor_Namespace) {
            g_free(name);
            name = cursor_spelling(cursor);
        }
    return name;
}

static bool is_in_scope(const LibraryFunction *function, const char *scope)
{
    if (function->scope)
        return g_strcmp0(function->scope, scope) == 0;
    return !scope || g_str_equal(scope, "std") || g_str_equal(scope, "cuda");
}

const LibraryFunction *library_find(CXCursor declaration)
{
    bool is_method = declaration.kind != CXCursor_FunctionDecl;
    g_autofree char *spelling =
        cursor_spelling(is_method ? clang_getCursorSemanticParent(declaration) : declaration);
    g_autofree char *name = text_replace(spelling, "^__builtin_|(Async)?(_v2)?(_ptds|_ptsz)?$", "");
    g_autofree char *scope = outermost_namespace(declaration);
    int arguments = clang_Cursor_getNumArguments(declaration);

    for (guint i = 0; i < G_N_ELEMENTS(functions); i++) {
        const LibraryFunction *function = &functions[i];

        if (g_str_equal(function->name, name) && is_in_scope(function, scope) &&
            (!function->arguments || function->arguments == arguments) &&
            (!is_method || function->effect == EFFECT_FOLLOW))
            return function;
    }
    return NULL;
}

char *library_display_name(const char *name)
{
    return text_replace(name, "(_v2)?(_ptds|_ptsz)?$", "");
}

bool library_touches_memory(const LibraryFunction *function)
{
    return function->effect <= EFFECT_RELEASE;
}

const char *family_releaser(Family family)
{
    static const char *const names[FAMILY_COUNT] = {"free", "delete", "delete[]", "cudaFree",
                                                    "cudaFreeHost"};

    return names[family];
}
