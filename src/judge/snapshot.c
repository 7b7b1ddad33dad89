/* A copy mirrors the folders below the root, so that relative paths and #include "../x.h" work as
 * they are. Only absolute paths, and relative ones that lead to none of the files, are rewritten.
 */
#include "judge/snapshot.h"

#include "sys/files.h"
#include "sys/text.h"

static bool leads_to_a_file(const Program *snapshot, const char *path)
{
    for (guint i = 0; i < snapshot->paths->len; i++)
        if (path_is_within(words_at(snapshot->paths, i), path))
            return true;
    return false;
}

static void widen_root(Program *snapshot, const char *path)
{
    while (!path_is_within(path, snapshot->root)) {
        g_autofree char *narrower = snapshot->root;

        snapshot->root = g_path_get_dirname(narrower);
    }
}

Program *snapshot_take(const Invocation *invocation, const Words *paths)
{
    Program *snapshot = g_new(Program, 1);

    *snapshot = (Program){invocation_copy(invocation), words_copy(paths), words_new(),
                          g_strdup(invocation->directory), .has_neighbours = true};
    for (guint i = 0; i < paths->len; i++) {
        g_ptr_array_add(snapshot->texts, file_read_source(words_at(paths, i), NULL));
        widen_root(snapshot, words_at(paths, i));
    }
    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];
        g_autoptr(Words) items = flag_names_headers(flag) ? flag_items(flag) : NULL;

        for (guint j = 0; items && j < items->len; j++) {
            g_autofree char *path = path_absolute(words_at(items, j), invocation->directory);

            if (leads_to_a_file(snapshot, path))
                widen_root(snapshot, path);
        }
    }
    return snapshot;
}

const char *snapshot_changed_file(const Program *snapshot)
{
    for (guint i = 0; i < snapshot->paths->len; i++) {
        g_autofree char *text = file_read_source(words_at(snapshot->paths, i), NULL);

        if (g_strcmp0(text, words_at(snapshot->texts, i)) != 0)
            return words_at(snapshot->paths, i);
    }
    return NULL;
}

typedef struct {
    const Program *snapshot;
    const char *copy;
} Move;

static char *path_in_copy(const Move *move, const char *path)
{
    g_autofree char *moved =
        g_build_filename(move->copy, path_below(path, move->snapshot->root), NULL);

    return g_strdup(*moved ? moved : ".");
}

/* A relative path stays as it is written, unless it climbs out of a link, which is a plain folder
 * in the copy. */
static char *move_path(const char *written, const void *data)
{
    const Move *move = data;
    const Invocation *invocation = move->snapshot->invocation;
    g_autofree char *path = path_absolute(written, invocation->directory);

    if (!leads_to_a_file(move->snapshot, path))
        return invocation_anchor_path(written, invocation);

    g_autofree char *moved = path_in_copy(move, path);
    g_autofree char *directory = path_in_copy(move, invocation->directory);
    g_autofree char *reached = path_absolute(written, directory);
    return g_strdup(*move->copy && g_str_equal(reached, moved) ? written : moved);
}

static void move_host_flags(const Move *move, Invocation *invocation)
{
    g_autofree char *from = g_strconcat(move->snapshot->root, "/", NULL);
    g_autofree char *to = g_strconcat(*move->copy ? move->copy : ".", "/", NULL);

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        for (guint j = 0; flag->role == ROLE_HOST_FLAGS && j < flag->words->len; j++) {
            g_autofree char *word = flag->words->pdata[j];

            flag->words->pdata[j] = text_substitute(word, from, to);
        }
    }
}

Invocation *snapshot_invocation(const Program *snapshot, const char *copy)
{
    const Invocation *invocation = snapshot->invocation;
    Move move = {snapshot, copy};
    Invocation *moved = invocation_map_headers(invocation, move_path, &move);

    move_host_flags(&move, moved);
    g_ptr_array_set_size(moved->inputs, 0);
    for (guint i = 0; i < invocation->inputs->len; i++)
        g_ptr_array_add(moved->inputs, move_path(words_at(invocation->inputs, i), &move));
    g_free(moved->directory);
    moved->directory = path_in_copy(&move, invocation->directory);
    return moved;
}
