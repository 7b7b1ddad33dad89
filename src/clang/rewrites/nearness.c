/* Goes outwards from the culprit lines: what is on them and around them, then what these name, then
 * the rest of the same functions. */
#include "clang/rewrites/nearness.h"

typedef struct {
    const Unit *unit;
    GPtrArray *near, *on_lines; /* of Element */
    GHashTable *seen;
} Walk;

static void add(Walk *walk, const Element *element)
{
    if (g_hash_table_add(walk->seen, (void *)element))
        g_ptr_array_add(walk->near, (void *)element);
}

static bool is_on_line(const Element *element, guint line)
{
    return cursor_start(element->cursor).line <= line && line <= cursor_end(element->cursor).line;
}

static void add_line(Walk *walk, const File *file, guint line)
{
    for (guint i = 0; i < file->elements->len; i++) {
        const Element *root = file->elements->pdata[i];
        guint before = walk->on_lines->len;

        for (const Element *at = is_on_line(root, line) ? root : NULL; at;
             at = element_following(at, root))
            if (is_on_line(at, line))
                g_ptr_array_add(walk->on_lines, (void *)at);
        for (guint j = walk->on_lines->len; j-- > before;)
            add(walk, walk->on_lines->pdata[j]);
    }
}

/* By position, so that an instantiation leads to its template. */
static void add_declaration(Walk *walk, CXCursor declaration)
{
    CXCursor definition = clang_getCursorDefinition(declaration);
    Position position = cursor_position(clang_Cursor_isNull(definition) ? declaration : definition);
    const File *file = g_hash_table_lookup(walk->unit->files, position.file);

    for (guint i = 0; file && i < file->elements->len; i++) {
        const Element *root = file->elements->pdata[i];

        for (const Element *at = is_on_line(root, position.line) ? root : NULL; at;
             at = element_following(at, root)) {
            if (!clang_isDeclaration(at->kind) ||
                cursor_position(at->cursor).offset != position.offset)
                continue;
            add(walk, at);
            if (at->parent && at->parent->kind == CXCursor_DeclStmt)
                add(walk, at->parent);
        }
    }
}

static void add_what_is_named(Walk *walk, const Element *element)
{
    CXCursor meant = clang_getCursorReferenced(element->cursor);

    if (clang_isDeclaration(meant.kind) && !clang_isDeclaration(element->kind))
        add_declaration(walk, meant);
    /* A template leaves the choice among these open. */
    for (unsigned i = 0; i < clang_getNumOverloadedDecls(meant); i++)
        add_declaration(walk, clang_getOverloadedDecl(meant, i));
}

GPtrArray *elements_near(const Unit *unit, const json_t *places)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) on_lines = g_ptr_array_new();
    Walk walk = {unit, g_ptr_array_new(), on_lines, seen};
    GHashTableIter files;
    const File *file;

    for (size_t i = 0; i < json_array_size(places); i++) {
        const json_t *place = json_array_get(places, i);

        g_hash_table_iter_init(&files, unit->files);
        while (g_hash_table_iter_next(&files, NULL, (void **)&file))
            if (file->index == json_get_integer(place, "file"))
                add_line(&walk, file, json_get_integer(place, "line"));
    }
    for (guint i = 0; i < on_lines->len; i++)
        add_what_is_named(&walk, on_lines->pdata[i]);
    for (guint i = 0, count = walk.near->len; i < count; i++) {
        const Element *root = walk.near->pdata[i];

        for (const Element *at = kind_is_function(root->kind) ? root : NULL; at;
             at = element_following(at, root))
            add(&walk, at);
    }
    return walk.near;
}
