#include "report/report.h"

#include "sys/files.h"
#include "sys/text.h"

#include <string.h>

const char *const reproducer_keys[] = {"repro", "ptx", "short", NULL};

static Report *report_of(json_t *json)
{
    Report *report = g_new0(Report, 1);

    report->json = json;
    report->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return report;
}

Report *report_new(void)
{
    return report_of(json_pack("{s:i}", "format", REPORT_FORMAT));
}

Report *report_copy(const Report *report)
{
    Report *copy = report_of(json_deep_copy(report->json));
    GHashTableIter files;
    void *name, *text;

    g_hash_table_iter_init(&files, report->files);
    while (g_hash_table_iter_next(&files, &name, &text))
        report_add_file(copy, name, text);
    return copy;
}

static bool entry_is_whole(const json_t *entry)
{
    g_autoptr(Words) args = json_to_words(json_at(entry, "args"));
    g_autoptr(Words) inputs = json_words_at(entry, "inputs");

    return json_text_at(entry, "file") && json_text_at(entry, "tool") && args && inputs->len > 0;
}

static bool reproducers_are_whole(const json_t *json)
{
    for (const char *const *key = reproducer_keys; *key; key++)
        if (json_at(json, *key) && !entry_is_whole(json_at(json, *key)))
            return false;
    return json_at(json, "repro") != NULL;
}

static bool check_format(const json_t *json, const char *path, GError **error)
{
    if (!json_check_format(json, REPORT_FORMAT, path, error))
        return false;
    if (json_at(json, "withheld"))
        return error_set(error, ERROR_INPUT, "%s comes without a reproducer, since %s", path,
                         json_text_at(json, "withheld"));
    if (!json_text_at(json, "failure.signature") || !reproducers_are_whole(json))
        return error_set(error, ERROR_INPUT, "%s is not the report of a reduction", path);
    return true;
}

static bool read_files(Report *report, const char *folder, GError **error)
{
    g_autoptr(Words) names = report_reproducer_files(report);

    for (guint i = 0; i < names->len; i++) {
        const char *name = words_at(names, i);
        g_autofree char *path = g_build_filename(folder, name, NULL);

        /* A bundle comes from somebody else. */
        if (!path_stays_below(name))
            return error_set(error, ERROR_INPUT, "the report names %s, outside %s", name, folder);

        g_autofree char *text = file_read_text(path, error);
        if (!text)
            return false;
        report_add_file(report, name, text);
    }
    return true;
}

Report *report_read(const char *folder, GError **error)
{
    g_autofree char *path = g_build_filename(folder, "report.json", NULL);
    g_autoptr(Report) report = report_of(json_read(path, error));

    if (!report->json || !check_format(report->json, path, error) ||
        !read_files(report, folder, error))
        return NULL;
    return g_steal_pointer(&report);
}

json_t *report_json_of_folder(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "report.json", NULL);

    return json_read(path, NULL);
}

bool report_json_is_reduced(const json_t *json)
{
    return json_text_is(json, "state", "finished") || json_is_true(json_at(json, "reduced"));
}

bool report_is_fit_to_file(const Report *report)
{
    const json_t *json = report->json;
    bool lacks_anonymity =
        json_is_true(json_at(json, "options.anonymize")) && !json_at(json, "anonymized");
    /* A stopped run may not have come to see that the mistake is the user's. */
    bool may_be_own =
        json_text_is(json, "failure.kind", "reject") && !json_text_is(json, "state", "finished");

    return report_json_is_reduced(json) && !lacks_anonymity && !may_be_own &&
           !json_at(json, "rejection");
}

void report_free(Report *report)
{
    json_decref(report->json);
    g_hash_table_unref(report->files);
    g_free(report);
}

void report_add_file(Report *report, const char *name, const char *text)
{
    g_hash_table_insert(report->files, g_strdup(name), g_strdup(text));
}

void report_copy_reproducers(Report *to, const Report *from)
{
    g_autoptr(Words) names = report_reproducer_files(from);

    for (guint i = 0; i < names->len; i++)
        report_add_file(to, words_at(names, i), report_file(from, words_at(names, i)));
}

const char *report_file(const Report *report, const char *name)
{
    return name ? g_hash_table_lookup(report->files, name) : NULL;
}

void report_add_note(Report *report, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_autofree char *note = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    if (!json_at(report->json, "notes"))
        json_object_set_new(report->json, "notes", json_array());
    json_array_append_new(json_at(report->json, "notes"), json_text(note));
}

void report_take_notes(Report *report, Report *from)
{
    JSON_FOR_EACH (note, from->json, "notes")
        report_add_note(report, "%s", json_string_value(note));
    json_object_del(from->json, "notes");
}

const char *report_tool_path(const Report *report)
{
    return json_text_at(json_at(report->json, "command.tools"),
                        json_text_at(report->json, "repro.tool"));
}

Words *report_environment(const Report *report)
{
    return json_words_at(report->json, "command.environment");
}

Words *entry_files(const json_t *entry)
{
    Words *names = json_words_at(entry, "other_files");

    if (json_text_at(entry, "file"))
        g_ptr_array_insert(names, 0, g_strdup(json_text_at(entry, "file")));
    return names;
}

Words *report_reproducer_files(const Report *report)
{
    Words *names = words_new();

    for (const char *const *key = reproducer_keys; *key; key++) {
        g_autoptr(Words) more = entry_files(json_at(report->json, *key));

        words_extend(names, more);
    }
    return names;
}

Words *entry_command(const json_t *entry)
{
    g_autoptr(Words) args = json_words_at(entry, "args");
    g_autoptr(Words) inputs = json_words_at(entry, "inputs");
    Words *command = words_of(json_text_at(entry, "tool"), NULL);

    words_extend(command, args);
    words_extend(command, inputs);
    return command;
}
