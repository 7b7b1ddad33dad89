/* An instruction survives if its opcode does: operands are rewritten freely. */
#include "reducer/ptx/locations.h"

#include "reducer/hash.h"
#include "reducer/ptx/statements.h"

static guint number_at(const Token *token)
{
    return (guint)g_ascii_strtoull(token->text, NULL, 10);
}

static char *position_at(const Token *numbers)
{
    return g_strjoin(" ", numbers[0].text, numbers[1].text, numbers[2].text, NULL);
}

/* `inlined_at` names the latest .loc with that file, line and column; ptxas insists on one. */
static guint find_caller(GHashTable *latest, const Source *source, Span loc)
{
    guint inlined_at = ptx_find(source, loc, "inlined_at");

    if (inlined_at == PTX_NONE || inlined_at + 3 >= loc.end)
        return PTX_NONE;

    g_autofree char *position = position_at(&source->tokens[inlined_at + 1]);
    return GPOINTER_TO_UINT(g_hash_table_lookup(latest, position)) - 1;
}

guint *ptx_locations(const Source *source, const GArray *statements)
{
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    guint *locations = g_new(guint, statements->len + 1), current = PTX_NONE;

    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);

        locations[i] = statement->kind == PTX_INSTRUCTION ? current : PTX_NONE;
        if (statement->kind == PTX_FUNCTION) {
            current = PTX_NONE;
        } else if (statement->kind == PTX_LOC && span_length(statement->span) >= 4) {
            locations[i] = find_caller(latest, source, statement->span);
            g_hash_table_insert(latest, position_at(&source->tokens[statement->head + 1]),
                                GUINT_TO_POINTER(i + 1));
            current = i;
        }
    }
    return locations;
}

/* nvcc writes `.file 1 "path"`; clang may write `.file 1 "folder" "name"`. */
static const char *path_of_file(const Token *directive)
{
    g_autofree char *path = NULL;

    for (const Token *part = directive + 2; part->kind == TOKEN_STRING; part++) {
        g_autofree char *quoted = g_strndup(part->text + 1, strlen(part->text) - 2);
        g_autofree char *name = g_strcompress(quoted), *folder = g_steal_pointer(&path);

        path = g_build_filename(folder && !g_path_is_absolute(name) ? folder : "", name, NULL);
    }
    return g_intern_string(path);
}

static GHashTable *paths_by_number(const Source *source, const GArray *statements)
{
    GHashTable *paths = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);
        const Token *head = &source->tokens[statement->head];

        if (statement->kind == PTX_FILE && span_length(statement->span) > 2)
            g_hash_table_insert(paths, GUINT_TO_POINTER(number_at(head + 1)),
                                (char *)path_of_file(head));
    }
    return paths;
}

/* Unlike the id, this is also the same in the copy that inlining makes. */
static void *identity_of(const Token *opcode)
{
    return GSIZE_TO_POINTER(hash_add(hash_add(0, opcode->line), opcode->name));
}

/* For each statement, whether it is a .loc that a surviving instruction rests on. */
static bool *surviving_locs(const Source *original, const GArray *statements, const Source *reduced)
{
    g_autoptr(GHashTable) ids = g_hash_table_new(NULL, NULL);
    g_autofree guint *locations = ptx_locations(original, statements);
    bool *survives = g_new0(bool, statements->len + 1);

    for (guint i = 0; i < reduced->count; i++)
        g_hash_table_add(ids, identity_of(&reduced->tokens[i]));
    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);

        if (statement->kind == PTX_INSTRUCTION &&
            g_hash_table_contains(ids, identity_of(&original->tokens[statement->head])))
            for (guint at = locations[i]; at != PTX_NONE && !survives[at]; at = locations[at])
                survives[at] = true;
    }
    return survives;
}

GArray *ptx_source_lines(const Source *original, const Source *reduced)
{
    g_autoptr(GArray) statements = ptx_statements(original);
    g_autoptr(GHashTable) paths = paths_by_number(original, statements);
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autofree bool *survives = surviving_locs(original, statements, reduced);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SourceLine));

    for (guint i = 0; i < statements->len; i++) {
        const Token *loc = &original->tokens[g_array_index(statements, PtxStatement, i).head];

        if (!survives[i])
            continue;

        SourceLine line = {g_hash_table_lookup(paths, GUINT_TO_POINTER(number_at(loc + 1))),
                           number_at(loc + 2)};
        /* Line 0 marks code that belongs to no line. */
        if (line.path && line.line > 0 &&
            g_hash_table_add(seen, g_strdup_printf("%u %s", line.line, line.path)))
            g_array_append_val(lines, line);
    }
    return lines;
}
