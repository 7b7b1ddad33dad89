#include "run/folder_choice.h"

#include "sys/files.h"
#include "sys/text.h"

static bool is_same_file(const char *recorded, const char *path)
{
    g_autofree char *clean = text_clean(path);
    g_autofree char *real = path_real(path);
    g_autofree char *real_recorded = path_real(recorded);

    return g_str_equal(recorded, clean) || g_str_equal(real_recorded, real);
}

bool facts_are_of_input(const json_t *json, const Invocation *invocation)
{
    g_autoptr(Words) inputs = json_words_at(json, "command.inputs");

    for (guint i = 0; i < MIN(inputs->len, invocation->inputs->len); i++) {
        g_autofree char *recorded =
            path_absolute(words_at(inputs, i), json_text_at(json, "command.directory"));
        g_autofree char *path =
            path_absolute(words_at(invocation->inputs, i), invocation->directory);

        if (!is_same_file(recorded, path))
            return false;
    }
    return inputs->len == invocation->inputs->len;
}

static bool holds_result_of(const char *folder, const Invocation *invocation)
{
    g_autoptr(json_t) json = report_json_of_folder(folder);

    return json && facts_are_of_input(json, invocation);
}

char *run_folder_default(const Invocation *invocation)
{
    g_autofree char *stem = path_stem(words_at(invocation->inputs, 0));
    g_autoptr(Words) taken = folder_glob(".", "{*,.*}.ptxbisect");

    /* Its own folder may come after one that has been deleted since. */
    for (guint i = 0; i < taken->len; i++) {
        const char *name = path_below(words_at(taken, i), ".");

        if (g_str_has_prefix(name, stem) &&
            text_matches(name + strlen(stem), "\\A(-\\d+)?\\.ptxbisect\\z") &&
            holds_result_of(name, invocation))
            return g_strdup(name);
    }
    for (guint number = 1;; number++) {
        g_autofree char *name = number == 1 ? g_strconcat(stem, ".ptxbisect", NULL)
                                            : g_strdup_printf("%s-%u.ptxbisect", stem, number);

        if (!folder_holds(name, "report.json"))
            return g_steal_pointer(&name);
    }
}

static bool lies_within(const char *path, const char *folder)
{
    g_autofree char *real = path_real(path);
    g_autofree char *real_folder = path_real(folder);

    return path_below(path, folder) || path_below(real, real_folder);
}

bool run_folder_check_inputs(const char *folder, const Invocation *invocation, GError **error)
{
    g_autofree char *absolute = path_absolute(folder, NULL);
    g_autoptr(Words) read = words_copy(invocation->inputs);

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];
        g_autoptr(Words) items = flag_names_headers(flag) ? flag_items(flag) : NULL;

        words_extend(read, items);
    }
    for (guint i = 0; i < read->len; i++) {
        g_autofree char *path = path_absolute(words_at(read, i), invocation->directory);

        if (lies_within(path, absolute))
            return error_set(error, ERROR_INPUT,
                             "%s lies in the run folder %s; name another with --out",
                             words_at(read, i), folder);
    }
    return true;
}
