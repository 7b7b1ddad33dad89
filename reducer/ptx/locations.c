/* An instruction survives if its opcode does: operands are rewritten freely. */
#include "reducer/ptx/locations.h"

#include "reducer/ptx/statements.h"

typedef struct Position {
    guint file, line;
    struct Position *caller; /* where it was inlined, or NULL */
    bool is_reported;
} Position;

typedef struct {
    GHashTable *paths;    /* by file number */
    GHashTable *latest;   /* Position, by "file line column" */
    GPtrArray *positions; /* owns them */
} LineTable;

static guint number_at(const Token *token)
{
    return (guint)g_ascii_strtoull(token->text, NULL, 10);
}

/* nvcc writes `.file 1 "path"`; clang may write `.file 1 "folder" "name"`. */
static void add_file(LineTable *table, const Token *directive)
{
    g_autofree char *path = NULL;

    for (const Token *part = directive + 2; part->kind == TOKEN_STRING; part++) {
        g_autofree char *quoted = g_strndup(part->text + 1, strlen(part->text) - 2);
        g_autofree char *name = g_strcompress(quoted), *folder = g_steal_pointer(&path);

        path = g_build_filename(folder && !g_path_is_absolute(name) ? folder : "", name, NULL);
    }
    g_hash_table_insert(table->paths, GUINT_TO_POINTER(number_at(directive + 1)),
                        (char *)g_intern_string(path));
}

static char *key_at(const Token *numbers)
{
    return g_strjoin(" ", numbers[0].text, numbers[1].text, numbers[2].text, NULL);
}

static Position *add_position(LineTable *table, const Token *numbers, Position *caller)
{
    Position *position = g_new(Position, 1);

    *position = (Position){number_at(numbers), number_at(numbers + 1), caller, false};
    g_ptr_array_add(table->positions, position);
    g_hash_table_insert(table->latest, key_at(numbers), position);
    return position;
}

/* `inlined_at` names the latest .loc with that position, which may be inlined in its turn. */
static Position *add_loc(LineTable *table, const Source *source, Span loc)
{
    guint inlined_at = ptx_find(source, loc, "inlined_at");
    Position *caller = NULL;

    if (span_length(loc) < 4)
        return NULL;
    if (inlined_at != PTX_NONE && inlined_at + 3 < loc.end) {
        const Token *numbers = &source->tokens[inlined_at + 1];
        g_autofree char *key = key_at(numbers);

        caller = g_hash_table_lookup(table->latest, key);
        if (!caller)
            caller = add_position(table, numbers, NULL);
    }
    return add_position(table, &source->tokens[loc.start + 1], caller);
}

static GArray *reported_lines(const LineTable *table)
{
    g_autoptr(GHashTable) seen = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    GArray *lines = g_array_new(FALSE, FALSE, sizeof(SourceLine));

    for (guint i = 0; i < table->positions->len; i++) {
        const Position *position = table->positions->pdata[i];
        SourceLine line = {g_hash_table_lookup(table->paths, GUINT_TO_POINTER(position->file)),
                           position->line};

        /* Line 0 marks code that belongs to no line. */
        if (position->is_reported && line.path && line.line > 0 &&
            g_hash_table_add(seen, g_strdup_printf("%u %s", line.line, line.path)))
            g_array_append_val(lines, line);
    }
    return lines;
}

GArray *ptx_source_lines(const Source *original, const Source *reduced)
{
    g_autoptr(GArray) statements = ptx_statements(original);
    g_autoptr(GHashTable) survivors = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) paths = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) latest = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) positions = g_ptr_array_new_with_free_func(g_free);
    LineTable table = {paths, latest, positions};
    Position *current = NULL;

    for (guint i = 0; i < reduced->count; i++)
        g_hash_table_add(survivors, GUINT_TO_POINTER(reduced->tokens[i].id));
    for (guint i = 0; i < statements->len; i++) {
        const PtxStatement *statement = &g_array_index(statements, PtxStatement, i);
        const Token *head = &original->tokens[statement->head];

        if (statement->kind == PTX_FILE && span_length(statement->span) > 2)
            add_file(&table, head);
        else if (statement->kind == PTX_LOC)
            current = add_loc(&table, original, statement->span);
        else if (statement->kind == PTX_FUNCTION)
            current = NULL;
        else if (statement->kind == PTX_INSTRUCTION &&
                 g_hash_table_contains(survivors, GUINT_TO_POINTER(head->id)))
            for (Position *at = current; at && !at->is_reported; at = at->caller)
                at->is_reported = true;
    }
    return reported_lines(&table);
}
