/* What the preprocessor makes of a line depends on nothing but the macros in effect there, however
 * deep in a library it stands. */
#include "reduction/directive.h"

#include "reducer/lexer.h"
#include "reduction/places.h"
#include "sys/files.h"
#include "sys/text.h"

typedef struct {
    GHashTable *macros; /* those that are not yet written */
    GPtrArray *files;
    GArray *tokens;
} Writer;

static void write_text(Writer *writer, const char *text, const Place *place)
{
    guint first = writer->tokens->len, file;

    if (!g_ptr_array_find_with_equal_func(writer->files, place->path, g_str_equal, &file)) {
        file = writer->files->len;
        g_ptr_array_add(writer->files, g_strdup(place->path));
    }
    lex(LANGUAGE_CUDA, text, writer->tokens);
    for (guint i = first; i < writer->tokens->len; i++) {
        Token *token = &g_array_index(writer->tokens, Token, i);

        token->id = i;
        token->file = file;
        token->line += place->line - 1;
    }
}

static void write_macros_in(Writer *writer, const char *text)
{
    g_autoptr(Words) names = text_capture_all(text, "\\b([A-Za-z_]\\w*)");

    for (guint i = 0; i < names->len; i++) {
        Macro *macro = g_hash_table_lookup(writer->macros, words_at(names, i));

        if (!macro || macro->is_free)
            continue;
        /* From here on the reproducer has it too. */
        macro->is_free = true;
        write_macros_in(writer, macro->text);
        write_text(writer, macro->text, macro->place);
    }
}

/* With its continuations. `place` moves to where it starts. */
static char *logical_line(const Context *context, Place *place)
{
    g_autofree char *text = program_read(context->result->snapshot, place->path);
    g_autofree char *unix_text = text_replace(text ? skip_bom(text) : "", "\\r(?=\\n)", "");
    g_auto(GStrv) lines = g_strsplit(unix_text, "\n", -1);
    GString *line = g_string_new(NULL);

    if (place->line > g_strv_length(lines))
        return g_string_free(line, FALSE);
    while (place->line > 1 && g_str_has_suffix(lines[place->line - 2], "\\"))
        place->line--;
    for (char **next = lines + place->line - 1; *next; next++) {
        g_string_append_printf(line, "%s\n", *next);
        if (!g_str_has_suffix(*next, "\\"))
            break;
    }
    return g_string_free(line, FALSE);
}

Source *directive_alone(Context *context)
{
    const Outcome *failure = context_outcome(context);
    g_autoptr(GPtrArray) places = places_new();

    if (failure->stage != STAGE_PREPROCESS || !failure->file)
        return NULL;
    places_add(places, context, failure->file, failure->line);

    Place *place = places->pdata[0];
    g_autofree char *written = logical_line(context, place);
    g_autofree char *line = text_replace(written, "\\A(\\s*#\\s*)elif", "\\1if");
    g_autofree char *closed =
        g_strconcat(line, text_matches(line, "\\A\\s*#\\s*if") ? "#endif\n" : "", NULL);
    g_autoptr(GHashTable) macros = expansion_macros_at(context_expansion(context), place);
    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    Writer writer = {macros, files, g_array_new(FALSE, FALSE, sizeof(Token))};

    write_macros_in(&writer, line);
    write_text(&writer, closed, place);
    return source_new(LANGUAGE_CUDA, writer.tokens, files);
}
