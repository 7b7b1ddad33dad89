#include "reduction/includes.h"

#include "sys/files.h"

/* The fields of a line of the answer. */
enum { ENTERED, IS_SYSTEM, LINE, FROM, HEADER, FIELD_COUNT };

static void include_free(void *data)
{
    g_free(((Include *)data)->header);
    g_free(data);
}

static char *path_in(const char *field, const char *directory)
{
    g_autofree char *written = g_strcompress(field);

    return path_absolute(written, directory);
}

static void add_answer(Includes *includes, const char *line, const char *directory)
{
    g_auto(GStrv) fields = g_strsplit(line, "\t", -1);

    if (g_strv_length(fields) != FIELD_COUNT)
        return;

    g_autofree char *from = path_in(fields[FROM], directory);
    g_autofree char *key = g_strdup_printf("%s %s", fields[LINE], from);
    Include *include = g_hash_table_lookup(includes->by_place, key);
    if (!include) {
        include = g_new(Include, 1);
        *include = (Include){path_in(fields[HEADER], directory)};
        g_hash_table_insert(includes->by_place, g_steal_pointer(&key), include);
    }
    include->enters |= *fields[ENTERED] == '1';
    if (*fields[IS_SYSTEM] == '0' && g_file_test(include->header, G_FILE_TEST_IS_REGULAR))
        words_add_unique(includes->ordinary, include->header);
}

Includes *includes_new(FrontEnd *front_end, const Invocation *invocation)
{
    Includes *includes = g_new(Includes, 1);

    *includes = (Includes){g_hash_table_new_full(g_str_hash, g_str_equal, g_free, include_free),
                           words_new()};
    for (guint i = 0; invocation && i < invocation->inputs->len; i++) {
        g_auto(GStrv) lines =
            front_end_read_file(front_end, "includes", invocation, words_at(invocation->inputs, i));

        for (char **line = lines; line && *line; line++)
            add_answer(includes, *line, invocation->directory);
    }
    return includes;
}

const Include *includes_at(const Includes *includes, const char *path, guint line)
{
    g_autofree char *key = g_strdup_printf("%u %s", line, path);

    return g_hash_table_lookup(includes->by_place, key);
}

void includes_free(Includes *includes)
{
    g_hash_table_unref(includes->by_place);
    g_ptr_array_unref(includes->ordinary);
    g_free(includes);
}
