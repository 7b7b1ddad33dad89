/* The file has a line "KEY VERDICT" for each compile, appended in one write. A note is a file
 * beside it. */
#include "judge/verdict_cache.h"

#include "sys/files.h"

#include <fcntl.h>
#include <unistd.h>

static const char letters[] = "SGO"; /* in the order of Verdict */

struct VerdictCache {
    GMutex lock;
    GHashTable *verdicts; /* each one more than its value */
    char *path;
    int fd;
    bool is_resumed; /* an earlier run has left the file, and with it the notes */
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
    cache->is_resumed = path && g_file_test(path, G_FILE_TEST_EXISTS);
    cache->fd = path ? open(path, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666) : -1;
    if (path)
        load(cache);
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

void verdict_cache_save_note(VerdictCache *cache, const char *name, const char *text)
{
    g_autofree char *path = cache->path ? g_strconcat(cache->path, ".", name, NULL) : NULL;

    if (path)
        file_write(path, text, NULL);
}

char *verdict_cache_load_note(VerdictCache *cache, const char *name)
{
    g_autofree char *path = cache->path ? g_strconcat(cache->path, ".", name, NULL) : NULL;
    char *text = NULL;

    return path && cache->is_resumed && g_file_get_contents(path, &text, NULL, NULL) ? text : NULL;
}
