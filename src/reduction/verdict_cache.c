/* The file has a line "KEY VERDICT" for each compile, appended in one write. A best source is a
 * file beside it, with a line "ID LINE FILE KIND ZONE FLAGS TEXT" for each token. */
#include "reduction/verdict_cache.h"

#include "sys/files.h"

#include <fcntl.h>
#include <unistd.h>

static const char letters[] = "SGO"; /* in the order of Verdict */

struct VerdictCache {
    GMutex lock;
    GHashTable *verdicts; /* each one more than its value */
    char *path;
    int fd;
    bool was_filled; /* by an earlier run */
};

static void load(VerdictCache *cache)
{
    g_autofree char *text = NULL;

    if (!g_file_get_contents(cache->path, &text, NULL, NULL))
        return;

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *space = strchr(*line, ' ');
        const char *letter = space && space[1] && !space[2] ? strchr(letters, space[1]) : NULL;

        if (letter)
            g_hash_table_insert(cache->verdicts, g_strndup(*line, space - *line),
                                GINT_TO_POINTER(letter - letters + 1));
    }
}

VerdictCache *verdict_cache_open(const char *path)
{
    VerdictCache *cache = g_new0(VerdictCache, 1);

    g_mutex_init(&cache->lock);
    cache->verdicts = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    cache->path = g_strdup(path);
    cache->fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (path)
        load(cache);
    cache->was_filled = g_hash_table_size(cache->verdicts) > 0;
    return cache;
}

void verdict_cache_free(VerdictCache *cache)
{
    if (cache->fd >= 0)
        close(cache->fd);
    g_hash_table_unref(cache->verdicts);
    g_mutex_clear(&cache->lock);
    g_free(cache->path);
    g_free(cache);
}

char *verdict_cache_key(const char *scope, const char *text)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA1);

    g_checksum_update(checksum, (const guchar *)scope, (gssize)strlen(scope) + 1);
    g_checksum_update(checksum, (const guchar *)text, -1);
    return g_strdup(g_checksum_get_string(checksum));
}

Verdict verdict_cache_get(VerdictCache *cache, const char *key)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    int found = GPOINTER_TO_INT(g_hash_table_lookup(cache->verdicts, key));

    return found ? (Verdict)(found - 1) : VERDICT_UNKNOWN;
}

void verdict_cache_put(VerdictCache *cache, const char *key, Verdict verdict)
{
    if (verdict == VERDICT_UNKNOWN)
        return;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&cache->lock);
    g_autofree char *line = g_strdup_printf("%s %c\n", key, letters[verdict]);
    g_hash_table_insert(cache->verdicts, g_strdup(key), GINT_TO_POINTER(verdict + 1));
    if (cache->fd >= 0 && write(cache->fd, line, strlen(line)) < 0) {
        close(cache->fd);
        cache->fd = -1;
    }
}

/* The file may be left from another run, so a verdict vouches for it. */
void verdict_cache_save_note(VerdictCache *cache, const char *name, const char *text)
{
    g_autofree char *path = cache->path ? g_strconcat(cache->path, ".", name, NULL) : NULL;
    g_autofree char *key = verdict_cache_key(name, text);

    if (path && file_write(path, text, NULL) && verdict_cache_get(cache, key) != VERDICT_SAME)
        verdict_cache_put(cache, key, VERDICT_SAME);
}

char *verdict_cache_load_note(VerdictCache *cache, const char *name)
{
    g_autofree char *path = cache->was_filled ? g_strconcat(cache->path, ".", name, NULL) : NULL;
    g_autofree char *text = NULL;

    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;

    g_autofree char *key = verdict_cache_key(name, text);
    return verdict_cache_get(cache, key) == VERDICT_SAME ? g_steal_pointer(&text) : NULL;
}

static char *path_of_best(const VerdictCache *cache, const Source *source)
{
    return g_strconcat(cache->path, source->language == LANGUAGE_PTX ? ".ptx" : ".cuda", NULL);
}

/* On a large source, printf for each token takes longer than a compile. */
static void append_digits(GString *text, guint number)
{
    if (number >= 10)
        append_digits(text, number / 10);
    g_string_append_c(text, (char)('0' + number % 10));
}

void verdict_cache_save_best(VerdictCache *cache, const Source *best)
{
    if (!cache->path)
        return;

    g_autofree char *path = path_of_best(cache, best);
    g_autoptr(GString) text = g_string_new(NULL);
    for (const Token *token = best->tokens; token->kind != TOKEN_END; token++) {
        g_autofree char *escaped = g_strescape(token->text, "\"");
        guint fields[] = {token->id,   token->line, token->file,
                          token->kind, token->zone, token->flags};

        for (size_t i = 0; i < G_N_ELEMENTS(fields); i++) {
            append_digits(text, fields[i]);
            g_string_append_c(text, ' ');
        }
        g_string_append(text, escaped);
        g_string_append_c(text, '\n');
    }
    file_write(path, text->str, NULL);
}

static bool read_token(char *line, const Source *start, Token *token)
{
    enum { ID, LINE, FILE_NUMBER, KIND, ZONE, FLAGS, FIELDS };
    guint fields[FIELDS];

    for (int i = 0; i < FIELDS; i++)
        fields[i] = g_ascii_strtoull(line, &line, 10);
    if (line[0] != ' ' || !line[1] || fields[FILE_NUMBER] >= start->files->len ||
        fields[KIND] >= TOKEN_END || fields[ZONE] > ZONE_PRELUDE)
        return false;

    g_autofree char *text = g_strcompress(line + 1);
    *token = (Token){g_intern_string(text),
                     fields[KIND] == TOKEN_NAME ? g_quark_from_string(text) : 0,
                     fields[ID],
                     fields[LINE],
                     fields[FILE_NUMBER],
                     fields[KIND],
                     fields[ZONE],
                     fields[FLAGS]};
    return true;
}

Source *verdict_cache_load_best(VerdictCache *cache, const Source *start)
{
    g_autofree char *path = cache->was_filled ? path_of_best(cache, start) : NULL;
    g_autofree char *text = NULL;

    if (!path || !g_file_get_contents(path, &text, NULL, NULL))
        return NULL;

    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    Token token;
    for (char **line = lines; *line && read_token(*line, start, &token); line++)
        g_array_append_val(tokens, token);
    return source_new(start->language, tokens, start->files);
}
