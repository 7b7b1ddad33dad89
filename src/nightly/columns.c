#include "nightly/columns.h"

#include "sys/files.h"
#include "sys/text.h"

#include <string.h>

struct Columns {
    Night *night;
    Words *places;
    GPtrArray *installed; /* of Toolkit; NULL until it is needed */
    GHashTable *by_name;  /* what a manifest has asked for, to Column */
    Column *usual;        /* from --cuda, or the one in PATH */
};

Columns *columns_new(Night *night)
{
    const Words *given = night->options->toolkit_places;
    Columns *columns = g_new0(Columns, 1);

    columns->night = night;
    columns->places = words_new();
    for (guint i = 0; i < given->len; i++)
        g_ptr_array_add(columns->places, path_absolute(words_at(given, i), NULL));
    words_extend(columns->places, night->corpus->search);
    g_ptr_array_add(columns->places, toolkit_cache_folder());
    columns->by_name = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return columns;
}

static Column *add_column(Night *night, const char *label, const Toolkit *toolkit,
                          const char *build)
{
    Column *column = g_new(Column, 1);

    *column = (Column){text_clean(label), toolkit ? toolkit_copy(toolkit) : NULL, g_strdup(build)};
    g_ptr_array_add(night->columns, column);
    return column;
}

/* Two builds of one version are told apart by their folders. */
static Column *column_of_toolkit(Columns *columns, const Toolkit *toolkit)
{
    Night *night = columns->night;
    g_autofree char *build = fingerprint_toolkit(night->prints, toolkit);
    g_autofree char *with_root = g_strdup_printf("%s (%s)", toolkit->version, toolkit->root);
    bool version_taken = false;

    for (guint i = 0; i < night->columns->len; i++) {
        Column *column = night->columns->pdata[i];

        if (g_strcmp0(column->build, build) == 0)
            return column;
        version_taken |= g_str_equal(column->label, toolkit->version);
    }
    return add_column(night, version_taken ? with_root : toolkit->version, toolkit, build);
}

/* A folder that the manifest names may hold no toolkit on this machine; --toolkits must. */
static bool list_installed(Columns *columns, GError **error)
{
    const Words *search = columns->night->corpus->search;

    if (columns->installed)
        return true;

    g_autoptr(Words) places = words_copy(columns->night->options->toolkit_places);
    for (guint i = 0; i < search->len; i++) {
        g_autoptr(Words) one = words_of(words_at(search, i), NULL);
        g_autoptr(GPtrArray) found = toolkit_list(one, NULL);

        if (found)
            words_extend(places, one);
    }
    columns->installed = toolkit_list(places, error);
    return columns->installed != NULL;
}

/* "12.6" means the newest 12.6.x. */
static const Toolkit *find_version(const Columns *columns, const char *version)
{
    g_autofree char *series = g_strconcat(version, ".", NULL);

    for (guint i = columns->installed->len; i-- > 0;) {
        const Toolkit *toolkit = columns->installed->pdata[i];

        if (g_str_equal(toolkit->version, version) || g_str_has_prefix(toolkit->version, series))
            return toolkit;
    }
    return NULL;
}

/* `name` is a version, or a folder if it has a slash. */
static Column *column_named(Columns *columns, const char *name, GError **error)
{
    Column *column = g_hash_table_lookup(columns->by_name, name);
    bool is_folder = strchr(name, '/') != NULL;

    if (column || (!is_folder && !list_installed(columns, error)))
        return column;

    g_autofree char *folder = is_folder ? corpus_resolve(columns->night->corpus, name) : NULL;
    g_autoptr(Toolkit) opened = is_folder ? toolkit_open(folder, NULL) : NULL;
    const Toolkit *toolkit = is_folder ? opened : find_version(columns, name);

    column = toolkit ? column_of_toolkit(columns, toolkit)
                     : add_column(columns->night, name, NULL, NULL);
    g_hash_table_insert(columns->by_name, g_strdup(name), column);
    return column;
}

static Column *usual_column(Columns *columns, GError **error)
{
    const char *root = columns->night->options->cuda_root;

    if (!columns->usual) {
        g_autoptr(Toolkit) toolkit = root ? toolkit_open(root, error) : toolkit_find(error);

        columns->usual = toolkit ? column_of_toolkit(columns, toolkit) : NULL;
    }
    return columns->usual;
}

static bool choose(GPtrArray *chosen, Column *column)
{
    if (column && !g_ptr_array_find(chosen, column, NULL))
        g_ptr_array_add(chosen, column);
    return column != NULL;
}

static bool choose_named(Columns *columns, const Words *names, GPtrArray *chosen, GError **error)
{
    for (guint i = 0; i < names->len; i++)
        if (!choose(chosen, column_named(columns, words_at(names, i), error)))
            return false;
    return true;
}

static bool choose_installed(Columns *columns, GPtrArray *chosen, GError **error)
{
    if (!list_installed(columns, error))
        return false;
    for (guint i = 0; i < columns->installed->len; i++) {
        const Toolkit *toolkit = columns->installed->pdata[i];

        choose(chosen, column_named(columns, toolkit->version, NULL));
    }
    return true;
}

GPtrArray *columns_of_kernel(Columns *columns, const Kernel *kernel, GError **error)
{
    const NightOptions *options = columns->night->options;
    const char *pinned = json_get_text(kernel->entry, "toolkit");
    g_autoptr(Words) names = options->cuda_root ? NULL
                             : pinned           ? words_of(pinned, NULL)
                                      : json_to_words(json_object_get(kernel->entry, "toolkits"));
    bool wants_all = options->all_toolkits || (!names && options->toolkit_places->len > 0);
    g_autoptr(GPtrArray) chosen = g_ptr_array_new();

    if (names)
        choose_named(columns, names, chosen, error);
    else if (kernel->invocation && !options->cuda_root)
        choose(chosen, column_of_toolkit(columns, kernel->invocation->toolkit));
    else if (!wants_all || options->cuda_root)
        choose(chosen, usual_column(columns, error));
    if (*error || (wants_all && !choose_installed(columns, chosen, error)))
        return NULL;
    if (chosen->len == 0 && !choose(chosen, usual_column(columns, error)))
        return NULL;
    return g_steal_pointer(&chosen);
}

const Words *columns_places(const Columns *columns)
{
    return columns->places;
}

static int compare_columns(const void *a, const void *b)
{
    return version_compare((*(Column *const *)a)->label, (*(Column *const *)b)->label);
}

void columns_sort(Columns *columns)
{
    g_ptr_array_sort(columns->night->columns, compare_columns);
}

void column_free(Column *column)
{
    g_free(column->label);
    g_clear_pointer(&column->toolkit, toolkit_free);
    g_free(column->build);
    g_free(column);
}

void columns_free(Columns *columns)
{
    g_ptr_array_unref(columns->places);
    g_clear_pointer(&columns->installed, g_ptr_array_unref);
    g_hash_table_unref(columns->by_name);
    g_free(columns);
}
