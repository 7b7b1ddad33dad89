#include "run/resume.h"

#include "sys/files.h"
#include "sys/progress.h"

#include <stdio.h>

#define RESUME_FORMAT 1
#define RECORD RUN_FOLDER_STATE "/resume.json"
#define VERDICTS RUN_FOLDER_STATE "/verdicts"

/* A run that starts afresh puts the earlier state here, until it has a record of its own. */
#define SHELF RUN_FOLDER_STATE "/shelf"

/* Each key is the subject of "... changed". */
static json_t *settings_of(const Invocation *invocation, const ReductionOptions *options)
{
    const GRegex *match = options->criteria.match;
    g_autoptr(Words) flags = invocation_flag_words(invocation, 0);
    g_autofree char *test = file_checksum(options->criteria.test_script);
    json_t *settings = json_object();

    json_object_set_new(settings, "the toolkit",
                        json_pack("[o, o]", json_text(invocation->toolkit->version),
                                  json_text(invocation->toolkit->root)));
    json_object_set_new(settings, "the flags", json_words(flags));
    json_object_set_new(
        settings, "the input files",
        json_pack("[o, o]", json_text(invocation->directory), json_words(invocation->inputs)));
    json_object_set_new(settings, "--match", json_text(match ? g_regex_get_pattern(match) : NULL));
    json_object_set_new(settings, "--control", json_words(options->criteria.control));
    json_object_set_new(settings, "--test", json_text(test));
    json_object_set_new(settings, "--timeout", json_seconds(options->criteria.limits.cpu_seconds));
    return settings;
}

/* What is no longer as `record` has it, or NULL. */
static char *what_changed(const json_t *record, json_t *settings)
{
    const char *key;
    json_t *value;

    if (json_count_at(record, "format") != RESUME_FORMAT)
        return g_strdup("the version of ptxbisect");
    json_object_foreach (settings, key, value) {
        if (!json_equal(value, json_object_get(json_at(record, "settings"), key)))
            return g_strdup(key);
    }
    json_object_foreach (json_at(record, "files"), key, value) {
        g_autofree char *path = g_strcompress(key);
        g_autofree char *checksum = file_checksum(path);

        if (g_strcmp0(checksum, json_string_value(value)) != 0)
            return g_steal_pointer(&path);
    }
    return NULL;
}

static bool can_resume(const char *record_path, const Invocation *invocation,
                       const ReductionOptions *options)
{
    g_autoptr(json_t) record = json_read(record_path, NULL);
    g_autoptr(json_t) settings = settings_of(invocation, options);
    g_autofree char *changed = record ? what_changed(record, settings) : NULL;

    if (!record)
        progress_note("there is nothing to resume; starting afresh");
    else if (changed)
        progress_note("cannot resume: %s changed since that run; starting afresh", changed);
    else
        progress_note("resuming with the verdicts of the earlier run");
    return record && !changed;
}

/* In the order of `pattern`. */
static void move_state(const char *from, const char *pattern, const char *to)
{
    g_autoptr(Words) paths = folder_glob(from, pattern);

    for (guint i = 0; i < paths->len; i++) {
        g_autofree char *target = g_build_filename(to, path_below(words_at(paths, i), from), NULL);

        rename(words_at(paths, i), target);
    }
}

static void remove_verdicts(const RunFolder *folder)
{
    g_autoptr(Words) paths = folder_glob(folder->path, VERDICTS "*");

    for (guint i = 0; i < paths->len; i++)
        folder_remove(words_at(paths, i));
}

void resume_end(const RunFolder *folder)
{
    g_autofree char *state = run_folder_file(folder, RUN_FOLDER_STATE);
    g_autofree char *shelf = run_folder_file(folder, SHELF);

    if (!folder_holds(folder->path, RECORD) && folder_holds(shelf, "resume.json")) {
        remove_verdicts(folder);
        move_state(shelf, "{verdicts*,resume.json}", state);
    }
    folder_remove(shelf);
}

char *resume_begin(const RunFolder *folder, const Invocation *invocation,
                   const ReductionOptions *options, bool resume)
{
    g_autofree char *record = run_folder_file(folder, RECORD);
    g_autofree char *state = run_folder_file(folder, RUN_FOLDER_STATE);
    g_autofree char *shelf = run_folder_file(folder, SHELF);

    /* For a run that was killed. */
    resume_end(folder);
    if (!resume || !can_resume(record, invocation, options)) {
        folder_make(shelf, NULL);
        move_state(state, "{resume.json,verdicts*}", shelf);
        remove(record);
        remove_verdicts(folder);
    }
    return run_folder_file(folder, VERDICTS);
}

bool resume_record(const RunFolder *folder, const Program *snapshot,
                   const ReductionOptions *options, GError **error)
{
    g_autofree char *path = run_folder_file(folder, RECORD);
    g_autoptr(json_t) record = json_pack("{s:i, s:o, s:{}}", "format", RESUME_FORMAT, "settings",
                                         settings_of(snapshot->invocation, options), "files");

    for (guint i = 0; i < snapshot->paths->len; i++) {
        const char *file = words_at(snapshot->paths, i), *text = words_at(snapshot->texts, i);
        /* A path need not be UTF-8. */
        g_autofree char *key = g_strescape(file, NULL);
        g_autofree char *checksum =
            text ? g_compute_checksum_for_string(G_CHECKSUM_SHA1, text, -1) : file_checksum(file);

        json_set_text(json_at(record, "files"), key, checksum);
    }
    return json_write(path, record, error);
}
