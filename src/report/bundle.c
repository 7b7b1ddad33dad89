/* bundle.tar.gz, made by tar, which is told to record no owner. */
#include "report/formats.h"

#include "sys/files.h"
#include "sys/process.h"
#include "sys/scratch.h"
#include "sys/watchdog.h"

#include <string.h>
#include <sys/stat.h>

#define TOP_FOLDER "bundle"

static bool lay_out(const Report *report, const char *folder, GError **error)
{
    g_autoptr(Report) whole = report_copy(report);
    g_autofree char *script = report_script(report);
    g_autofree char *markdown = report_markdown(report);
    g_autofree char *json = json_format(report->facts);
    GHashTableIter files;
    void *name, *text;

    report_add_file(whole, "repro.sh", script);
    report_add_file(whole, "report.md", markdown);
    report_add_file(whole, "report.json", json);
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

    g_autoptr(Words) argv = words_of("tar", "--owner=0", "--group=0", "--numeric-owner", "-czf",
                                     path, TOP_FOLDER, NULL);
    g_autoptr(Words) environment = words_of("TAR_OPTIONS", NULL);
    g_autoptr(Process) process = process_run(&(Command){argv, scratch->path, environment});
    if (process_succeeded(process))
        return true;
    return interrupt_check(error) &&
           error_set(error, ERROR_MACHINE, "tar cannot write the bundle: %.*s",
                     (int)strcspn(process->log, "\n"), process->log);
}
