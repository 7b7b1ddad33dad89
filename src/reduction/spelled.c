#include "reduction/spelled.h"

#include "reduction/places.h"
#include "sys/files.h"
#include "sys/text.h"

#define MACRO_LIMIT 200
/* Where the words are spread over many lines, no one of those is the place. */
#define LEAST_SHARE 0.33

typedef struct {
    Context *context;
    const Words *words;
    GHashTable *files; /* from a path to its lines */
    Words *names;      /* met on the way, any of which may be a macro */
    Place *best;
    double score;
} Lookup;

/* Names are what a macro's arguments bring. Strings, keywords and the compiler's own names make the
 * statement what it is. */
static double weight_of(const char *word)
{
    g_autoptr(Source) source = source_lex(LANGUAGE_CUDA, word, "");
    TokenKind kind = source->tokens[0].kind;
    double length = (double)MIN(strlen(word), 12);

    if (kind == TOKEN_STRING || kind == TOKEN_KEYWORD || g_str_has_prefix(word, "__"))
        return 2 * length;
    return kind == TOKEN_PUNCTUATOR ? 0.2 : MIN(length, 4);
}

/* NULL past the end of the file. */
static const char *line_of(Lookup *lookup, const char *path, guint line)
{
    GPtrArray *lines = g_hash_table_lookup(lookup->files, path);

    if (!lines) {
        g_autofree char *text = program_read(lookup->context->result->snapshot, path);
        g_auto(GStrv) split = g_strsplit(text ? text : "", "\n", -1);

        lines = words_from_strv(split);
        g_hash_table_insert(lookup->files, g_strdup(path), lines);
    }
    return line > 0 && line <= lines->len ? words_at(lines, line - 1) : NULL;
}

/* Scores one line. Returns how many more parentheses it opens than it closes. */
static int read_line(Lookup *lookup, const char *path, guint line, const char *text)
{
    g_autofree char *code = text_replace(text, "\\A\\s*#|\\\\\\s*\\z", "");
    g_autoptr(Source) source = source_lex(LANGUAGE_CUDA, code, path);
    g_autoptr(Words) found = words_new();
    double score = 0;
    int depth = 0;

    for (const Token *token = source->tokens; token->kind != TOKEN_END; token++) {
        if (words_contain(lookup->words, token->text) && !words_contain(found, token->text)) {
            words_add(found, token->text);
            score += weight_of(token->text);
        }
        if (token->name)
            words_add_unique(lookup->names, token->text);
        depth += token_is(token, "(") - token_is(token, ")");
    }
    if (score > lookup->score) {
        g_clear_pointer(&lookup->best, place_free);
        lookup->best = place_new(path, line);
        lookup->score = score;
    }
    return depth;
}

static void read_use(Lookup *lookup, const Place *use)
{
    const char *text;
    int depth = 0;

    for (guint line = use->line; (text = line_of(lookup, use->path, line)); line++) {
        depth += read_line(lookup, use->path, line, text);
        if (depth <= 0)
            break;
    }
}

static void read_body(Lookup *lookup, const Place *definition)
{
    const char *text;

    for (guint line = definition->line; (text = line_of(lookup, definition->path, line)); line++) {
        read_line(lookup, definition->path, line, text);
        if (!text_matches(text, "\\\\\\s*\\z"))
            break;
    }
}

static void read_macros(Lookup *lookup, const Place *use)
{
    g_autoptr(GHashTable) macros = expansion_macros_at(context_expansion(lookup->context), use);

    for (guint i = 0, read = 0; i < lookup->names->len && read < MACRO_LIMIT; i++) {
        const Macro *macro = g_hash_table_lookup(macros, words_at(lookup->names, i));

        if (macro && !macro->is_free &&
            !path_holds_intrinsics(macro->place->path, lookup->context)) {
            read_body(lookup, macro->place);
            read++;
        }
    }
}

static double full_score(const Words *words)
{
    g_autoptr(Words) distinct = words_new();
    double score = 0;

    for (guint i = 0; i < words->len; i++)
        words_add_unique(distinct, words_at(words, i));
    for (guint i = 0; i < distinct->len; i++)
        score += weight_of(words_at(distinct, i));
    return score;
}

Place *spelled_at(Context *context, const Place *use, const Words *words, bool *is_in_body)
{
    g_autoptr(GHashTable) files =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref);
    g_autoptr(Words) names = words_new();
    Lookup lookup = {context, words, files, names};

    read_use(&lookup, use);

    double at_use = lookup.score, full = full_score(words);
    if (2 * at_use < full)
        read_macros(&lookup, use);
    *is_in_body = lookup.score > at_use;
    if (lookup.best &&
        (lookup.score < LEAST_SHARE * full || (!*is_in_body && lookup.best->line == use->line)))
        g_clear_pointer(&lookup.best, place_free);
    return lookup.best;
}
