/* A copy mirrors the folders below the root, so that relative paths and #include "../x.h" work as
 * they are. Only absolute paths, and relative ones that lead to none of the files, are rewritten.
 */
#include "triage/copy.h"

#include "sys/files.h"
#include "sys/text.h"
#include "triage/repeat.h"

#include <unistd.h>

/* Below, `copy` is the absolute path of a copy of the root, in whose counterpart of the command's
 * folder the command will run; or "", for a command that runs in the copy of the root itself. */
static char *path_in_copy(const Workspace *workspace, const char *path, const char *copy)
{
    char *moved = g_build_filename(copy, path_below(path, workspace->root), NULL);

    if (*moved)
        return moved;
    g_free(moved);
    return g_strdup(".");
}

/* Not so for a relative path that climbs out of a link, which is a plain folder in the copy. */
static bool works_in_copy(const Workspace *workspace, const char *written, const char *moved,
                          const char *copy)
{
    g_autofree char *directory =
        path_in_copy(workspace, workspace->reduction->invocation->directory, copy);
    g_autofree char *reached = path_absolute(written, directory);

    return *copy && g_str_equal(reached, moved);
}

static char *relocate_path(const Workspace *workspace, const char *written, const char *copy)
{
    const char *directory = workspace->reduction->invocation->directory;
    g_autofree char *path = path_absolute(written, directory);

    if (workspace_has_file_within(workspace, path)) {
        g_autofree char *moved = path_in_copy(workspace, path, copy);

        return g_strdup(works_in_copy(workspace, written, moved, copy) ? written : moved);
    }
    /* `-include cstdint` names no file here: it is looked up on the include path. */
    return g_file_test(path, G_FILE_TEST_EXISTS) ? g_steal_pointer(&path) : g_strdup(written);
}

static void add_path_flag(const Workspace *workspace, const Flag *flag, const char *copy,
                          Words *words)
{
    g_autoptr(Words) items = flag_items(flag);

    for (guint i = 0; i < items->len; i++) {
        g_autofree char *path = relocate_path(workspace, words_at(items, i), copy);

        words_addf(words, "-%s", flag->name);
        /* nvcc 13.0 splits a path at a comma even after a backslash, but not between quotes. */
        words_addf(words, strchr(path, ',') ? "\"%s\"" : "%s", path);
    }
}

static void add_host_flag(const Workspace *workspace, const Flag *flag, const char *copy,
                          Words *words)
{
    g_autofree char *folder = g_strconcat(workspace->root, "/", NULL);
    g_autofree char *moved = g_strconcat(*copy ? copy : ".", "/", NULL);

    for (guint i = 0; i < flag->words->len; i++)
        g_ptr_array_add(words, text_substitute(words_at(flag->words, i), folder, moved));
}

static Invocation *relocate(const Workspace *workspace, const Invocation *invocation,
                            const char *copy)
{
    g_autoptr(Words) words = words_new();

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (flag_names_headers(flag))
            add_path_flag(workspace, flag, copy, words);
        else if (flag->role == ROLE_HOST_FLAGS)
            add_host_flag(workspace, flag, copy, words);
        else
            words_extend(words, flag->words);
    }

    Invocation *moved = invocation_with_flags(invocation, words);
    g_ptr_array_set_size(moved->inputs, 0);
    for (guint i = 0; i < invocation->inputs->len; i++)
        g_ptr_array_add(moved->inputs,
                        relocate_path(workspace, words_at(invocation->inputs, i), copy));
    g_free(moved->directory);
    moved->directory = path_in_copy(workspace, invocation->directory, copy);
    return moved;
}

Words *workspace_command(const Workspace *workspace)
{
    g_autoptr(Invocation) moved = relocate(workspace, workspace->reduction->invocation, "");

    return invocation_command(moved);
}

/* Where `copy` has a folder of its own, gives it a link to each entry of `original` that it lacks.
 */
static void link_neighbours(const char *original, const char *copy)
{
    g_autoptr(GDir) folder = g_dir_open(original, 0, NULL);

    for (const char *name; folder && (name = g_dir_read_name(folder));) {
        g_autofree char *target = g_build_filename(original, name, NULL);
        g_autofree char *link = g_build_filename(copy, name, NULL);

        if (symlink(target, link) != 0 && g_file_test(link, G_FILE_TEST_IS_DIR))
            link_neighbours(target, link);
    }
}

typedef struct {
    const Workspace *workspace;
    const Invocation *invocation;
    const Words *texts;
    CopyKind kind;
    CopyCompiler compiler;
    const void *data;
} Copy;

static Outcome *compile_copy(const void *data, GError **error)
{
    const Copy *copy = data;
    const Workspace *workspace = copy->workspace;
    g_autoptr(Scratch) scratch = scratch_new(error);

    if (!scratch)
        return NULL;

    g_autoptr(Invocation) moved = relocate(workspace, copy->invocation, scratch->path);
    if (!folder_make(moved->directory, error))
        return NULL;
    for (guint i = 0; i < workspace->files->len; i++) {
        g_autofree char *path = scratch_file(scratch, workspace_file(workspace, i)->name);

        if (!file_write_scratch(path, words_at(copy->texts, i), error))
            return NULL;
    }
    if (copy->kind == COPY_WITH_NEIGHBOURS)
        link_neighbours(workspace->root, scratch->path);
    return copy->compiler(moved, copy->data, error);
}

static Outcome *compile_plainly(const Invocation *moved, const void *options, GError **error)
{
    return compile_outcome(moved, options, error);
}

Outcome *workspace_compile_with(const Workspace *workspace, const Invocation *invocation,
                                const Words *texts, CopyCompiler compiler, const void *data)
{
    return compile_repeatedly(
        workspace->reduction, compile_copy,
        &(Copy){workspace, invocation, texts, COPY_WITH_NEIGHBOURS, compiler, data});
}

Outcome *workspace_compile(const Workspace *workspace, const Invocation *invocation,
                           const Words *texts, CopyKind kind, const CompileOptions *options)
{
    return compile_repeatedly(
        workspace->reduction, compile_copy,
        &(Copy){workspace, invocation, texts, kind, compile_plainly, options});
}
