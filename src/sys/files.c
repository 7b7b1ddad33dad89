#include "sys/files.h"

#include "sys/text.h"

#include <errno.h>
#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static bool check_is_text(const char *path, const char *text, gsize length, GError **error)
{
    if (g_str_has_prefix(text, "\xff\xfe") || g_str_has_prefix(text, "\xfe\xff"))
        return error_set(error, ERROR_INPUT, "%s is UTF-16; save it as UTF-8", path);
    if (strlen(text) != length)
        return error_set(error, ERROR_INPUT, "%s is a binary file (or UTF-16), not text", path);
    return true;
}

char *file_read_text(const char *path, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *text = NULL;
    struct stat status;
    gsize length;

    if (stat(path, &status) != 0)
        error_set(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
    else if (S_ISDIR(status.st_mode) || S_ISCHR(status.st_mode))
        error_set(error, ERROR_INPUT, "%s is not a file", path);
    else if (status.st_size > (off_t)FILE_LIMIT_MB << 20)
        error_set(error, ERROR_INPUT, "%s is over the limit of %d MB", path, FILE_LIMIT_MB);
    else if (!g_file_get_contents(path, &text, &length, &cause))
        error_set(error, ERROR_INPUT, "%s", cause->message);
    else if (check_is_text(path, text, length, error))
        return g_steal_pointer(&text);
    return NULL;
}

char *file_read_source(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);

    if (text && !strchr(text, '\n') && text_matches(text, "\\r\\s*\\S")) {
        error_set(error, ERROR_INPUT, "the lines of %s end in CR alone; save it with LF or CRLF",
                  path);
        return NULL;
    }
    return g_steal_pointer(&text);
}

const char *skip_bom(const char *text)
{
    return strncmp(text, "\xef\xbb\xbf", 3) == 0 ? text + 3 : text;
}

bool folder_make(const char *path, GError **error)
{
    if (g_mkdir_with_parents(path, 0777) != 0)
        return error_set(error, ERROR_MACHINE, "cannot make %s: %s", path, g_strerror(errno));
    return true;
}

static bool make_parent(const char *path, GError **error)
{
    g_autofree char *parent = g_path_get_dirname(path);

    return folder_make(parent, error);
}

bool file_write(const char *path, const char *text, GError **error)
{
    g_autoptr(GError) cause = NULL;

    if (!make_parent(path, error))
        return false;
    if (!g_file_set_contents(path, text, -1, &cause))
        return error_set(error, ERROR_MACHINE, "%s", cause->message);
    return true;
}

bool file_write_scratch(const char *path, const char *text, GError **error)
{
    if (!make_parent(path, error))
        return false;

    FILE *file = fopen(path, "we");
    bool written = file && fputs(text, file) >= 0;

    if (!file || fclose(file) != 0 || !written)
        return error_set(error, ERROR_MACHINE, "cannot write %s: %s", path, g_strerror(errno));
    return true;
}

bool file_copy(const char *from, const char *to, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_autofree char *bytes = NULL;
    struct stat status;
    gsize length;

    if (!make_parent(to, error))
        return false;
    if (stat(from, &status) != 0)
        return error_set(error, ERROR_MACHINE, "cannot read %s: %s", from, g_strerror(errno));
    if (!g_file_get_contents(from, &bytes, &length, &cause) ||
        !g_file_set_contents(to, bytes, (gssize)length, &cause))
        return error_set(error, ERROR_MACHINE, "%s", cause->message);
    chmod(to, status.st_mode & 0777);
    return true;
}

char *file_checksum(const char *path)
{
    g_autoptr(GMappedFile) file = path ? g_mapped_file_new(path, FALSE, NULL) : NULL;
    g_autoptr(GBytes) bytes = file ? g_mapped_file_get_bytes(file) : NULL;

    return bytes ? g_compute_checksum_for_bytes(G_CHECKSUM_SHA1, bytes) : g_strdup("");
}

static int remove_entry(const char *path, G_GNUC_UNUSED const struct stat *status,
                        G_GNUC_UNUSED int type, G_GNUC_UNUSED struct FTW *walk)
{
    remove(path);
    return 0;
}

void folder_remove(const char *path)
{
    nftw(path, remove_entry, 16, FTW_DEPTH | FTW_PHYS);
}

bool folder_holds(const char *folder, const char *name)
{
    g_autofree char *path = g_build_filename(folder, name, NULL);

    return g_file_test(path, G_FILE_TEST_EXISTS);
}

Words *folder_glob(const char *folder, const char *pattern)
{
    g_autofree char *escaped = text_replace(folder, "[][*?{}\\\\]", "\\\\\\0");
    g_autofree char *whole = g_build_filename(escaped, pattern, NULL);
    glob_t found = {0};

    glob(whole, GLOB_BRACE, NULL, &found);

    Words *paths = words_from_strv(found.gl_pathv);
    globfree(&found);
    return paths;
}

/* To the kernel and the compilers, ".." after a link is the parent of what the link leads to. */
static void go_up(GString *path)
{
    g_autofree char *real =
        g_file_test(path->str, G_FILE_TEST_IS_SYMLINK) ? realpath(path->str, NULL) : NULL;

    if (real)
        g_string_assign(path, real);
    if (path->len > 0)
        g_string_truncate(path, strrchr(path->str, '/') - path->str);
}

char *path_absolute(const char *path, const char *directory)
{
    g_autofree char *base = g_path_is_absolute(path) ? g_strdup("/")
                            : directory              ? path_absolute(directory, NULL)
                                                     : g_get_current_dir();
    g_autofree char *whole = g_build_filename(base, path, NULL);
    g_auto(GStrv) parts = g_strsplit(whole, "/", -1);
    g_autoptr(GString) kept = g_string_new(NULL);

    for (char **part = parts; *part; part++) {
        if (g_str_equal(*part, ".."))
            go_up(kept);
        else if (**part && !g_str_equal(*part, "."))
            g_string_append(g_string_append_c(kept, '/'), *part);
    }
    return g_strdup(kept->len > 0 ? kept->str : "/");
}

char *path_real(const char *path)
{
    char *real = realpath(path, NULL);

    return real ? real : g_strdup(path);
}

bool path_stays_below(const char *path)
{
    return !text_matches(path, "\\A/|(\\A|/)\\.\\.(/|\\z)");
}

const char *path_below(const char *path, const char *directory)
{
    size_t length = g_str_equal(directory, "/") ? 0 : strlen(directory);

    return strncmp(path, directory, length) == 0 && path[length] == '/' ? path + length + 1 : NULL;
}

bool path_is_within(const char *path, const char *directory)
{
    return g_str_equal(path, directory) || path_below(path, directory);
}

const char *path_relative(const char *path, const char *directory)
{
    const char *below = path_below(path, directory);

    return below ? below : path;
}

char *path_stem(const char *path)
{
    char *name = g_path_get_basename(path);
    char *dot = strrchr(name, '.');

    if (dot && dot != name)
        *dot = '\0';
    return name;
}

char *path_of_program(const char *name)
{
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autofree char *folder = g_path_get_dirname(self ? self : ".");

    return g_build_filename(folder, name, NULL);
}
