#include "report/report.h"

#include "sys/files.h"
#include "sys/text.h"

#include <string.h>

const char *const reproducer_keys[] = {"repro", "ptx", "short", NULL};

static Report *report_of(json_t *facts)
{
    Report *report = g_new0(Report, 1);

    report->facts = facts;
    report->files = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    return report;
}

Report *report_new(void)
{
    return report_of(json_pack("{s:i}", "format", REPORT_FORMAT));
}

Report *report_copy(const Report *report)
{
    Report *copy = report_of(json_deep_copy(report->facts));
    GHashTableIter files;
    void *name, *text;

    g_hash_table_iter_init(&files, report->files);
    while (g_hash_table_iter_next(&files, &name, &text))
        report_add_file(copy, name, text);
    return copy;
}

static bool entry_is_whole(const json_t *entry)
{
    g_autoptr(Words) args = json_to_words(fact(entry, "args"));
    g_autoptr(Words) inputs = fact_words(entry, "inputs");

    return fact_text(entry, "file") && fact_text(entry, "tool") && args && inputs->len > 0;
}

static bool reproducers_are_whole(const json_t *facts)
{
    for (const char *const *key = reproducer_keys; *key; key++)
        if (fact(facts, *key) && !entry_is_whole(fact(facts, *key)))
            return false;
    return fact(facts, "repro") != NULL;
}

static bool check_format(const json_t *facts, const char *path, GError **error)
{
    if (!json_check_format(facts, REPORT_FORMAT, path, error))
        return false;
    if (fact(facts, "withheld"))
        return error_set(error, ERROR_INPUT, "%s comes without a reproducer, since %s", path,
                         fact_text(facts, "withheld"));
    if (!fact_text(facts, "failure.signature") || !reproducers_are_whole(facts))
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

    if (!report->facts || !check_format(report->facts, path, error) ||
        !read_files(report, folder, error))
        return NULL;
    return g_steal_pointer(&report);
}

json_t *facts_of_folder(const char *folder)
{
    g_autofree char *path = g_build_filename(folder, "report.json", NULL);

    return json_read(path, NULL);
}

bool facts_are_reduced(const json_t *facts)
{
    return fact_is(facts, "state", "finished") || json_is_true(fact(facts, "reduced"));
}

bool report_is_fit_to_file(const Report *report)
{
    const json_t *facts = report->facts;
    bool lacks_anonymity =
        json_is_true(fact(facts, "options.anonymize")) && !fact(facts, "anonymized");
    /* A stopped run may not have come to see that the mistake is the user's. */
    bool may_be_own =
        fact_is(facts, "failure.kind", "reject") && !fact_is(facts, "state", "finished");

    return facts_are_reduced(facts) && !lacks_anonymity && !may_be_own && !fact(facts, "rejection");
}

void report_free(Report *report)
{
    json_decref(report->facts);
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
    if (!fact(report->facts, "notes"))
        json_object_set_new(report->facts, "notes", json_array());
    json_array_append_new(fact(report->facts, "notes"), json_text(note));
}

void report_take_notes(Report *report, Report *from)
{
    FOR_EACH_FACT (note, from->facts, "notes")
        report_add_note(report, "%s", json_string_value(note));
    json_object_del(from->facts, "notes");
}

json_t *fact(const json_t *object, const char *path)
{
    const char *end = strchrnul(path, '.');
    g_autofree char *key = g_strndup(path, end - path);
    json_t *value = json_object_get(object, key);

    if (*end)
        return fact(value, end + 1);
    return json_is_null(value) ? NULL : value;
}

const char *fact_text(const json_t *object, const char *path)
{
    return json_string_value(fact(object, path));
}

guint fact_count(const json_t *object, const char *path)
{
    return (guint)CLAMP(fact_number(object, path), 0, G_MAXUINT);
}

double fact_number(const json_t *object, const char *path)
{
    return json_number_value(fact(object, path));
}

bool fact_is(const json_t *object, const char *path, const char *text)
{
    return g_strcmp0(fact_text(object, path), text) == 0;
}

Words *fact_words(const json_t *object, const char *path)
{
    Words *words = json_to_words(fact(object, path));

    return words ? words : words_new();
}

void fact_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}

const char *report_tool_path(const Report *report)
{
    return fact_text(fact(report->facts, "command.tools"), fact_text(report->facts, "repro.tool"));
}

char *report_name_for_test(const Report *report, guint index)
{
    g_autoptr(Words) inputs = fact_words(report->facts, "command.inputs");
    g_autoptr(Words) files = entry_files(fact(report->facts, "repro"));

    return g_path_get_basename(words_at(index < inputs->len ? inputs : files, index));
}

Words *entry_files(const json_t *entry)
{
    Words *names = fact_words(entry, "other_files");

    if (fact_text(entry, "file"))
        g_ptr_array_insert(names, 0, g_strdup(fact_text(entry, "file")));
    return names;
}

Words *report_reproducer_files(const Report *report)
{
    Words *names = words_new();

    for (const char *const *key = reproducer_keys; *key; key++) {
        g_autoptr(Words) more = entry_files(fact(report->facts, *key));

        words_extend(names, more);
    }
    return names;
}

Words *entry_command(const json_t *entry)
{
    g_autoptr(Words) args = fact_words(entry, "args");
    g_autoptr(Words) inputs = fact_words(entry, "inputs");
    Words *command = words_of(fact_text(entry, "tool"), NULL);

    words_extend(command, args);
    words_extend(command, inputs);
    return command;
}
