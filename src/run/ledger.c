/* The ledger has a line "CHECKSUM NAME" for each content that we gave a file. The line is added
 * before the file changes, so it holds after kill -9 too. */
#include "run/ledger.h"

#include "sys/files.h"
#include "sys/progress.h"
#include "sys/text.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define LEDGER_NAME RUN_FOLDER_STATE "/written"

struct Ledger {
    char *folder, *shown, *path;
    GHashTable *checksums; /* name -> Words */
    char *kept;            /* the subfolder for what this run moves aside, once there is any */
    bool has_grown;
};

static void remember(Ledger *ledger, const char *name, const char *checksum)
{
    if (!ledger_lists(ledger, name))
        g_hash_table_insert(ledger->checksums, g_strdup(name), words_new());
    words_add_unique(g_hash_table_lookup(ledger->checksums, name), checksum);
}

Ledger *ledger_open(const char *folder, const char *shown)
{
    Ledger *ledger = g_new(Ledger, 1);

    *ledger = (Ledger){
        g_strdup(folder), g_strdup(shown), g_build_filename(folder, LEDGER_NAME, NULL),
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_ptr_array_unref)};

    g_autofree char *text = file_read_text(ledger->path, NULL);
    g_auto(GStrv) lines = g_strsplit(text ? text : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        char *space = strchr(*line, ' ');
        g_autofree char *name = space ? g_strcompress(space + 1) : NULL;

        if (name && path_stays_below(name)) {
            *space = '\0';
            remember(ledger, name, *line);
        }
    }
    return ledger;
}

Words *ledger_names(const Ledger *ledger)
{
    g_autofree char **names = (char **)g_hash_table_get_keys_as_array(ledger->checksums, NULL);

    return words_from_strv(names);
}

bool ledger_lists(const Ledger *ledger, const char *name)
{
    return g_hash_table_contains(ledger->checksums, name);
}

/* The first part of `name` that is there and is no real folder: at the last, `name` itself. NULL
 * when there is none. */
static char *first_obstacle(const Ledger *ledger, const char *name)
{
    for (const char *end = strchrnul(name, '/');; end = strchrnul(end + 1, '/')) {
        g_autofree char *part = g_strndup(name, end - name);
        g_autofree char *path = g_build_filename(ledger->folder, part, NULL);
        struct stat status;

        if (lstat(path, &status) != 0)
            return NULL;
        if (!*end || !S_ISDIR(status.st_mode))
            return g_steal_pointer(&part);
    }
}

/* NULL unless it is a plain file that no link leads to. */
static char *checksum_of(const Ledger *ledger, const char *name)
{
    g_autofree char *obstacle = first_obstacle(ledger, name);
    g_autofree char *path = g_build_filename(ledger->folder, name, NULL);
    struct stat status;

    if (g_strcmp0(obstacle, name) != 0 || lstat(path, &status) != 0 || !S_ISREG(status.st_mode))
        return NULL;
    return file_checksum(path);
}

static bool was_written(const Ledger *ledger, const char *name, const char *checksum)
{
    const Words *checksums = g_hash_table_lookup(ledger->checksums, name);

    return checksums && checksum && words_contain(checksums, checksum);
}

bool ledger_owns(const Ledger *ledger, const char *name)
{
    g_autofree char *checksum = checksum_of(ledger, name);

    return was_written(ledger, name, checksum);
}

static char *line_for(const char *name, const char *checksum)
{
    g_autofree char *escaped = g_strescape(name, NULL);

    return g_strdup_printf("%s %s\n", checksum, escaped);
}

static bool record(Ledger *ledger, const char *name, const char *checksum, GError **error)
{
    g_autofree char *line = line_for(name, checksum);
    FILE *file = fopen(ledger->path, "ae");
    bool written = file && fputs(line, file) >= 0;

    if (!file || fclose(file) != 0 || !written)
        return error_set(error, ERROR_MACHINE, "cannot write %s: %s", ledger->path,
                         g_strerror(errno));
    remember(ledger, name, checksum);
    ledger->has_grown = true;
    return true;
}

static bool move(const Ledger *ledger, const char *from, const char *name, GError **error)
{
    g_autofree char *path = g_build_filename(ledger->folder, name, NULL);
    g_autofree char *parent = g_path_get_dirname(path);

    return folder_make(parent, error) &&
           (rename(from, path) == 0 ||
            error_set(error, ERROR_MACHINE, "cannot write %s: %s", path, g_strerror(errno)));
}

char *ledger_free_name(const Ledger *ledger, const char *stem)
{
    for (guint number = 1;; number++) {
        g_autofree char *name = g_strdup_printf("%s-%u", stem, number);
        g_autofree char *obstacle = first_obstacle(ledger, name);

        if (!obstacle)
            return g_steal_pointer(&name);
    }
}

static bool move_aside(Ledger *ledger, const char *name, GError **error)
{
    g_autofree char *from = g_build_filename(ledger->folder, name, NULL);
    g_autofree char *to = ledger->kept ? g_build_filename(ledger->kept, name, NULL) : NULL;
    g_autofree char *obstacle = to ? first_obstacle(ledger, to) : NULL;

    if (!to || obstacle) {
        g_free(ledger->kept);
        g_free(to);
        ledger->kept = ledger_free_name(ledger, "kept");
        to = g_build_filename(ledger->kept, name, NULL);
    }
    if (!move(ledger, from, to, error))
        return false;

    g_autofree char *shown = g_build_filename(ledger->shown, to, NULL);
    g_autofree char *clean = text_clean(shown);
    progress_note("a file that you added or edited was in the way, and is now %s", clean);
    return true;
}

bool ledger_put(Ledger *ledger, const char *draft, const char *name, GError **error)
{
    g_autofree char *checksum = file_checksum(draft);

    /* First, so that a file with this very content counts as ours. */
    if (!record(ledger, name, checksum, error))
        return false;

    g_autofree char *obstacle = first_obstacle(ledger, name);
    return (!obstacle || ledger_owns(ledger, name) || move_aside(ledger, obstacle, error)) &&
           move(ledger, draft, name, error);
}

static void remove_empty_parents(const Ledger *ledger, const char *name)
{
    g_autofree char *path = g_build_filename(ledger->folder, name, NULL);

    do
        *strrchr(path, '/') = '\0';
    while (path_below(path, ledger->folder) && (rmdir(path) == 0 || errno == ENOENT));
}

static void remove_if_unchanged(const Ledger *ledger, const char *name, const char *written_as)
{
    g_autofree char *checksum = checksum_of(ledger, name);
    g_autofree char *obstacle = first_obstacle(ledger, name);
    g_autofree char *path = g_build_filename(ledger->folder, name, NULL);

    if (!obstacle || (was_written(ledger, written_as, checksum) && unlink(path) == 0))
        remove_empty_parents(ledger, name);
}

void ledger_remove(Ledger *ledger, const char *name)
{
    remove_if_unchanged(ledger, name, name);
}

bool ledger_copy(Ledger *ledger, const char *name, const char *subfolder, GError **error)
{
    g_autofree char *checksum = checksum_of(ledger, name);
    g_autofree char *from = g_build_filename(ledger->folder, name, NULL);
    g_autofree char *to = g_build_filename(ledger->folder, subfolder, name, NULL);

    return !checksum || (file_copy(from, to, error) && record(ledger, name, checksum, error));
}

void ledger_remove_copy(const Ledger *ledger, const char *name, const char *subfolder)
{
    g_autofree char *copy = g_build_filename(subfolder, name, NULL);

    remove_if_unchanged(ledger, copy, name);
}

void ledger_disown(Ledger *ledger, const char *name)
{
    Words *checksums = g_hash_table_lookup(ledger->checksums, name);

    if (checksums)
        g_ptr_array_set_size(checksums, 0);
}

/* One line for each file that is still there. An edited one stays listed, which tells it from a
 * file of a release that kept no ledger. */
static void compact(const Ledger *ledger)
{
    g_autoptr(Words) names = ledger_names(ledger);
    g_autoptr(GString) text = g_string_new(NULL);

    for (guint i = 0; i < names->len; i++) {
        const char *name = words_at(names, i);
        g_autofree char *checksum = checksum_of(ledger, name);
        g_autofree char *line =
            line_for(name, was_written(ledger, name, checksum) ? checksum : "edited");

        if (checksum)
            g_string_append(text, line);
    }
    file_write(ledger->path, text->str, NULL);
}

void ledger_close(Ledger *ledger)
{
    if (ledger->has_grown)
        compact(ledger);
    g_hash_table_unref(ledger->checksums);
    g_free(ledger->kept);
    g_free(ledger->path);
    g_free(ledger->shown);
    g_free(ledger->folder);
    g_free(ledger);
}
