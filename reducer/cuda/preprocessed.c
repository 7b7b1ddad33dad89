#include "reducer/cuda/preprocessed.h"

#include "reducer/cuda/spellings.h"
#include "reducer/line_marker.h"

typedef struct {
    guint16 file;
    Zone zone;
    bool is_own;
} Level;

typedef struct {
    const HeaderRules *rules;
    GPtrArray *files;
    GHashTable *numbers; /* of the files */
    GArray *levels;      /* of Level: the files being read, innermost last */
    GArray *inclusions;
    gint64 line_shift;
} Reader;

static Level *innermost(const Reader *reader)
{
    return &g_array_index(reader->levels, Level, reader->levels->len - 1);
}

static guint16 number_of(Reader *reader, const char *path)
{
    void *number;

    if (!g_hash_table_lookup_extended(reader->numbers, path, NULL, &number)) {
        number = GUINT_TO_POINTER(reader->files->len);
        g_ptr_array_add(reader->files, g_strdup(path));
        g_hash_table_insert(reader->numbers, reader->files->pdata[reader->files->len - 1], number);
    }
    return MIN(GPOINTER_TO_UINT(number), G_MAXUINT16);
}

static Level level_entered(const Reader *reader, const LineMarker *marker, guint16 file)
{
    const HeaderRules *rules = reader->rules;
    const Level *from = innermost(reader);
    bool from_command_line = *(const char *)reader->files->pdata[from->file] == '<';

    if (from->zone == ZONE_PRELUDE || !line_marker_names_file(marker))
        return (Level){file, from->zone, from->is_own};
    if (from_command_line && (g_str_has_suffix(marker->path, "/cuda_runtime.h") ||
                              g_str_has_suffix(marker->path, "/stdc-predef.h")))
        return (Level){file, ZONE_PRELUDE};

    bool is_own = !marker->is_system && !rules->is_toolkits(marker->path, rules->data);
    bool is_bulk = !is_own || rules->own_are_bulk || from->zone == ZONE_LIBRARY;
    return (Level){file, is_bulk ? ZONE_LIBRARY : ZONE_USER, is_bulk && is_own};
}

static void follow(Reader *reader, const LineMarker *marker, const Token *token)
{
    Level level = {number_of(reader, marker->path)};

    if (marker->enters) {
        level = level_entered(reader, marker, level.file);
        g_array_append_val(reader->levels, level);
    } else if (marker->returns && reader->levels->len > 1) {
        Level left = *innermost(reader);

        g_array_set_size(reader->levels, reader->levels->len - 1);
        if (left.zone == ZONE_LIBRARY && innermost(reader)->zone == ZONE_USER) {
            guint line = line_marker_names_file(marker) ? MAX(marker->line, 1) - 1 : 0;
            Inclusion inclusion = {level.file, line, left.file, token->id};

            g_array_append_val(reader->inclusions, inclusion);
        }
    }
    innermost(reader)->file = level.file;
    reader->line_shift = (gint64)marker->line - token->line - 1;
}

Source *source_from_preprocessed(const char *text, const HeaderRules *rules, GArray *inclusions)
{
    g_autoptr(Source) lexed = source_lex(LANGUAGE_CUDA, text, "<start>");
    g_autoptr(GHashTable) numbers = g_hash_table_new(g_str_hash, g_str_equal);
    g_autoptr(GArray) levels = g_array_new(FALSE, TRUE, sizeof(Level));
    Reader reader = {rules, lexed->files, numbers, g_array_set_size(levels, 1), inclusions};
    guint kept = 0;

    for (guint i = 0; i < lexed->count; i++) {
        Token token = lexed->tokens[i];
        g_auto(LineMarker) marker = {0};

        if (token.kind == TOKEN_DIRECTIVE && line_marker_parse(token.text, &marker)) {
            follow(&reader, &marker, &token);
            continue;
        }
        token.line = MAX(token.line + reader.line_shift, 1);
        token.file = innermost(&reader)->file;
        token.zone = innermost(&reader)->zone;
        token.flags |= innermost(&reader)->is_own ? TOKEN_OWN : 0;
        lexed->tokens[kept++] = token;
    }
    lexed->tokens[kept] = lexed->tokens[kept + 1] = lexed->tokens[lexed->count];
    lexed->count = kept;
    return spellings_restore(lexed);
}
