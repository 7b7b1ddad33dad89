/* Each directive begins a run of lines. We do not know which ones a condition has switched off, so
 * a file's real numbers always count as one more run. */
#include "reduction/line_map.h"

#include "sys/files.h"
#include "sys/text.h"

#include <string.h>

#define DIRECTIVE                                                                                  \
    "\\A[ \\t]*#[ \\t]*(?:line[ \\t]+)?(\\d+)(?:[ \\t]+\"((?:[^\"\\\\]|\\\\.)*)\"( 1)?)?"

typedef struct {
    char *path;
    char *text;       /* with a NUL in place of each newline */
    GPtrArray *lines; /* into `text`; the first is at 0 */
} File;

typedef struct {
    const File *file;
    guint start, end; /* indices of its lines */
    guint number;     /* that a compiler gives the first */
} Run;

struct LineMap {
    GPtrArray *files;
    GHashTable *runs; /* from the path that a compiler gives, to a GArray of Run */
    GHashTable *held; /* see line_map_holds */
};

static File *file_new(const char *path, const char *text)
{
    File *file = g_new(File, 1);

    *file = (File){g_strdup(path), g_strdup(text), g_ptr_array_new()};
    for (char *rest = file->text ? (char *)skip_bom(file->text) : NULL; rest;)
        g_ptr_array_add(file->lines, strsep(&rest, "\n"));
    return file;
}

static void file_free(void *data)
{
    File *file = data;

    g_ptr_array_unref(file->lines);
    g_free(file->text);
    g_free(file->path);
    g_free(file);
}

static void add_run(LineMap *map, const char *path, Run run)
{
    if (!g_hash_table_contains(map->runs, path))
        g_hash_table_insert(map->runs, g_strdup(path), g_array_new(FALSE, FALSE, sizeof(Run)));
    g_array_append_val(g_hash_table_lookup(map->runs, path), run);
}

/* Takes the number of the next run from the directive, and its `path` where it names one. */
static void follow(LineMap *map, const GMatchInfo *directive, const char *directory, char **path,
                   guint *number)
{
    g_autofree char *digits = g_match_info_fetch(directive, 1);
    g_autofree char *escaped = g_match_info_fetch(directive, 2);
    g_autofree char *flag = g_match_info_fetch(directive, 3);

    *number = g_ascii_strtoull(digits, NULL, 10);
    if (!escaped || !*escaped)
        return;

    g_autofree char *name = g_strcompress(escaped);
    g_free(*path);
    *path = path_absolute(name, directory);
    if (g_strcmp0(flag, " 1") == 0)
        g_hash_table_add(map->held, g_strdup(*path));
}

static void add_runs(LineMap *map, const File *file, const char *directory)
{
    g_autofree char *path = g_strdup(file->path);
    Run run = {file, .number = 1};

    for (; run.end < file->lines->len; run.end++) {
        const char *line = file->lines->pdata[run.end];
        g_autoptr(GMatchInfo) directive = NULL;

        if (strchr(line, '#') && g_regex_match(text_pattern(DIRECTIVE), line, 0, &directive)) {
            add_run(map, path, run);
            follow(map, directive, directory, &path, &run.number);
            run.start = run.end + 1;
        }
    }
    add_run(map, path, run);
    if (run.start > 0)
        add_run(map, file->path, (Run){file, 0, run.end, 1});
}

LineMap *line_map_new(const Program *snapshot)
{
    LineMap *map = g_new(LineMap, 1);

    map->files = g_ptr_array_new_with_free_func(file_free);
    map->runs =
        g_hash_table_new_full(g_str_hash, g_str_equal, g_free, (GDestroyNotify)g_array_unref);
    map->held = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    for (guint i = 0; i < snapshot->paths->len; i++) {
        g_ptr_array_add(map->files,
                        file_new(words_at(snapshot->paths, i), words_at(snapshot->texts, i)));
        add_runs(map, map->files->pdata[i], snapshot->invocation->directory);
    }
    return map;
}

static int count_clues(const char *line, const Words *clues)
{
    int count = 0;

    for (guint i = 0; i < clues->len; i++)
        count += strstr(line, words_at(clues, i)) != NULL;
    return count;
}

const char *line_map_find(const LineMap *map, const char *path, guint *line, const Words *clues)
{
    const GArray *runs = g_hash_table_lookup(map->runs, path);
    const char *found = NULL;
    guint number = *line;
    int most = -1;

    for (guint i = 0; runs && i < runs->len; i++) {
        const Run *run = &g_array_index(runs, Run, i);

        if (number < run->number || number - run->number >= run->end - run->start)
            continue;

        guint index = run->start + number - run->number;
        int count = count_clues(run->file->lines->pdata[index], clues);
        if (count > most) {
            most = count;
            found = run->file->path;
            *line = index + 1;
        }
    }
    return found;
}

bool line_map_holds(const LineMap *map, const char *path)
{
    return g_hash_table_contains(map->held, path);
}

void line_map_free(LineMap *map)
{
    g_ptr_array_unref(map->files);
    g_hash_table_unref(map->runs);
    g_hash_table_unref(map->held);
    g_free(map);
}
