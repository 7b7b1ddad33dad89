/* Lists the kernels, and gives each its entry from the manifest. */
#include "nightly/corpus.h"

#include "intake/build_tree.h"
#include "run/folder.h"
#include "sys/files.h"
#include "sys/text.h"
#include "sys/watchdog.h"

#include <dirent.h>
#include <errno.h>
#include <string.h>

typedef struct {
    Corpus *corpus;
    json_t *manifest;
    GHashTable *names; /* borrowed from the kernels */
} Listing;

static void listing_clear(Listing *listing)
{
    g_clear_pointer(&listing->corpus, corpus_free);
    json_decref(listing->manifest);
    g_clear_pointer(&listing->names, g_hash_table_unref);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Listing, listing_clear)

static void kernel_free(void *data)
{
    Kernel *kernel = data;

    g_free(kernel->name);
    g_free(kernel->path);
    g_free(kernel->directory);
    json_decref(kernel->entry);
    g_clear_pointer(&kernel->invocation, invocation_free);
    g_free(kernel->problem);
    g_free(kernel);
}

static bool listing_begin(Listing *listing, const char *root, const char *manifest_path,
                          GError **error)
{
    Corpus *corpus = g_new0(Corpus, 1);
    g_autofree char *home = manifest_path ? g_path_get_dirname(manifest_path) : g_strdup(root);

    corpus->root = path_absolute(root, NULL);
    corpus->home = path_absolute(home, NULL);
    corpus->search = words_new();
    corpus->kernels = g_ptr_array_new_with_free_func(kernel_free);
    *listing = (Listing){corpus, manifest_read(manifest_path, error),
                         g_hash_table_new(g_str_hash, g_str_equal)};

    const json_t *search = json_object_get(listing->manifest, "search");
    for (size_t i = 0; i < json_array_size(search); i++)
        g_ptr_array_add(corpus->search,
                        corpus_resolve(corpus, json_string_value(json_array_get(search, i))));
    return listing->manifest != NULL;
}

static int compare_kernels(const void *a, const void *b)
{
    return strcmp((*(Kernel *const *)a)->name, (*(Kernel *const *)b)->name);
}

static Corpus *listing_end(Listing *listing, const char *given, GError **error)
{
    if (listing->corpus->kernels->len == 0) {
        error_set(error, ERROR_INPUT, "no .cu or .ptx file to compile in %s", given);
        return NULL;
    }
    g_ptr_array_sort(listing->corpus->kernels, compare_kernels);
    return g_steal_pointer(&listing->corpus);
}

/* A build may compile one file twice. */
static char *unique_name(const Listing *listing, const char *path)
{
    g_autofree char *clean = text_clean(corpus_relative(listing->corpus, path));
    char *name = g_strdup(g_strdelimit(clean, "\n\t", ' '));

    for (guint copy = 2; g_hash_table_contains(listing->names, name); copy++) {
        g_free(name);
        name = g_strdup_printf("%s (%u)", clean, copy);
    }
    return name;
}

static Kernel *add_kernel(Listing *listing, const char *path, const char *directory,
                          const json_t *own, GError **error)
{
    const char *relative = corpus_relative(listing->corpus, path);

    if (listing->corpus->kernels->len >= CORPUS_LIMIT_KERNELS) {
        error_set(error, ERROR_INPUT, "%s is over the limit of %d kernels; divide it",
                  listing->corpus->root, CORPUS_LIMIT_KERNELS);
        return NULL;
    }

    Kernel *kernel = g_new0(Kernel, 1);
    kernel->name = unique_name(listing, path);
    kernel->path = g_strdup(path);
    kernel->directory = g_strdup(directory);
    kernel->entry = manifest_entry(listing->manifest, relative, own);
    g_ptr_array_add(listing->corpus->kernels, kernel);
    g_hash_table_add(listing->names, kernel->name);
    return kernel;
}

static bool is_excluded(const Listing *listing, const char *path)
{
    return manifest_excludes(listing->manifest, corpus_relative(listing->corpus, path));
}

static bool add_case(Listing *listing, const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, CASE_NAME, NULL);
    g_autoptr(json_t) entry = manifest_read_case(path, error);
    g_autofree char *input = entry ? path_absolute(json_get_text(entry, "input"), folder) : NULL;

    return entry &&
           (is_excluded(listing, input) || add_kernel(listing, input, folder, entry, error));
}

static Words *names_in(const char *folder, GError **error)
{
    struct dirent **entries;
    int count = scandir(folder, &entries, NULL, alphasort);

    if (count < 0) {
        error_set(error, ERROR_INPUT, "cannot read %s: %s", folder, g_strerror(errno));
        return NULL;
    }

    Words *names = words_new();
    for (int i = 0; i < count; i++) {
        if (entries[i]->d_name[0] != '.')
            words_add(names, entries[i]->d_name);
        g_free(entries[i]);
    }
    g_free(entries);
    return names;
}

static bool is_our_output(const char *folder)
{
    return g_str_has_suffix(folder, ".ptxbisect") || folder_holds(folder, LOCK_NAME) ||
           folder_holds(folder, RUN_FOLDER_STATE);
}

static bool add_folder(Listing *listing, const char *folder, GError **error)
{
    if (folder_holds(folder, CASE_NAME))
        return add_case(listing, folder, error);

    g_autoptr(Words) names = names_in(folder, error);
    for (guint i = 0; names && i < names->len; i++) {
        g_autofree char *path = g_build_filename(folder, words_at(names, i), NULL);
        bool is_source = g_str_has_suffix(path, ".cu") || g_str_has_suffix(path, ".ptx");

        if (is_excluded(listing, path))
            continue;
        if (is_source && g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            if (!add_kernel(listing, path, listing->corpus->root, NULL, error))
                return false;
        } else if (g_file_test(path, G_FILE_TEST_IS_DIR) &&
                   !g_file_test(path, G_FILE_TEST_IS_SYMLINK) && !is_our_output(path) &&
                   !add_folder(listing, path, error)) {
            return false;
        }
    }
    return names && interrupt_check(error);
}

Corpus *corpus_of_folder(const char *folder, const char *manifest_path, GError **error)
{
    g_autofree char *usual = g_build_filename(folder, MANIFEST_NAME, NULL);
    g_auto(Listing) listing = {0};

    if (!g_file_test(folder, G_FILE_TEST_IS_DIR)) {
        error_set(error, ERROR_INPUT, "there is no folder %s", folder);
        return NULL;
    }
    if (!manifest_path && folder_holds(folder, MANIFEST_NAME))
        manifest_path = usual;
    if (!listing_begin(&listing, folder, manifest_path, error) ||
        !add_folder(&listing, listing.corpus->root, error))
        return NULL;
    return listing_end(&listing, folder, error);
}

/* Names must not change as files come and go, so they count from the folder that holds the build,
 * or from the source tree that CMake has recorded. */
static char *root_of_build(const char *given, const Database *database)
{
    g_autofree char *build = build_tree_folder(given);
    g_autofree char *cache_path = g_build_filename(build, "CMakeCache.txt", NULL);
    g_autofree char *cache = file_read_text(cache_path, NULL);
    char *sources =
        cache ? text_capture(cache, "^CMAKE_HOME_DIRECTORY:INTERNAL=([^\\r\\n]+)") : NULL;

    if (sources)
        return sources;
    for (guint i = 0; i < database->entries->len; i++)
        if (!path_below(((const DatabaseEntry *)database->entries->pdata[i])->file, build))
            return g_path_get_dirname(build);
    return g_steal_pointer(&build);
}

static bool add_entry(Listing *listing, const DatabaseEntry *entry, const char *cuda_root,
                      GError **error)
{
    Kernel *kernel = add_kernel(listing, entry->file, entry->directory, NULL, error);
    g_autoptr(GError) problem = NULL;

    if (!kernel)
        return false;
    kernel->invocation = database_entry_invocation(entry, cuda_root, &problem);
    if (problem && problem->code != ERROR_INPUT) {
        g_propagate_error(error, g_steal_pointer(&problem));
        return false;
    }
    kernel->problem = problem ? text_clean(problem->message) : NULL;
    return true;
}

Corpus *corpus_of_build(const char *build, const char *manifest_path, const char *cuda_root,
                        GError **error)
{
    g_autoptr(Database) database = build_tree_read(build, false, error);
    g_autofree char *root = database ? root_of_build(build, database) : NULL;
    g_auto(Listing) listing = {0};

    if (!database || !listing_begin(&listing, root, manifest_path, error))
        return NULL;
    for (guint i = 0; i < database->entries->len; i++) {
        const DatabaseEntry *entry = database->entries->pdata[i];

        if (!is_excluded(&listing, entry->file) && !add_entry(&listing, entry, cuda_root, error))
            return NULL;
    }
    return listing_end(&listing, build, error);
}

char *corpus_resolve(const Corpus *corpus, const char *folder)
{
    if (g_str_has_prefix(folder, "~/"))
        return path_absolute(folder + 2, g_get_home_dir());
    return path_absolute(folder, corpus->home);
}

const char *corpus_relative(const Corpus *corpus, const char *path)
{
    return path_relative(path, corpus->root);
}

void corpus_free(Corpus *corpus)
{
    g_free(corpus->root);
    g_free(corpus->home);
    g_ptr_array_unref(corpus->search);
    g_ptr_array_unref(corpus->kernels);
    g_free(corpus);
}
