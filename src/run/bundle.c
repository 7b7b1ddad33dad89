/* bundle.tar.gz, made by tar, which is told to record no owner. */
#include "run/bundle.h"

#include "report/formats.h"
#include "sys/files.h"
#include "sys/scratch.h"

#include <string.h>
#include <sys/stat.h>

#define TOP_FOLDER "bundle"

static bool lay_out(const Report *report, const char *folder, GError **error)
{
    g_autoptr(Report) whole = report_copy(report);
    g_autofree char *script = json_at(report->json, "repro") ? report_script(report) : NULL;
    g_autofree char *markdown = report_markdown(report);
    g_autofree char *formatted = json_format(report->json);
    GHashTableIter files;
    void *name, *text;

    if (script)
        report_add_file(whole, "repro.sh", script);
    report_add_file(whole, "report.md", markdown);
    report_add_file(whole, "report.json", formatted);
    g_hash_table_iter_init(&files, whole->files);
    while (g_hash_table_iter_next(&files, &name, &text)) {
        g_autofree char *path = g_build_filename(folder, name, NULL);

        if (!file_write_scratch(path, text, error))
            return false;
        chmod(path, g_str_equal(name, "repro.sh") ? 0755 : 0644);
    }
    return true;
}

bool report_write_bundle(const Report *report, const char *path, GError **error)
{
    g_autoptr(Scratch) scratch = scratch_new(error);
    g_autofree char *top = scratch ? scratch_file(scratch, TOP_FOLDER) : NULL;

    if (!scratch || !lay_out(report, top, error))
        return false;

    /* Not through process_run, which starts nothing after a signal. */
    const char *argv[] = {"tar",  "--owner=0", "--group=0", "--numeric-owner",
                          "-czf", path,        TOP_FOLDER,  NULL};
    g_auto(GStrv) environment = g_environ_unsetenv(g_get_environ(), "TAR_OPTIONS");
    g_autoptr(GError) cause = NULL;
    g_autofree char *log = NULL;
    int status;
    if (!g_spawn_sync(scratch->path, (char **)argv, environment, G_SPAWN_SEARCH_PATH, NULL, NULL,
                      NULL, &log, &status, &cause))
        return error_set(error, ERROR_MACHINE, "cannot write the bundle: %s", cause->message);
    return status == 0 || error_set(error, ERROR_MACHINE, "tar cannot write the bundle: %.*s",
                                    (int)strcspn(log, "\n"), log);
}
