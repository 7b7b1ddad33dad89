#include "report/run.h"

#include "report/formats.h"
#include "report/gather.h"
#include "report/resume.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

/* The verdicts are on disk, so --resume soon regains what falls between two checkpoints. */
#define CHECKPOINT_INTERVAL_US (G_USEC_PER_SEC / 2)

typedef struct {
    const RunOptions *options;
    ReductionOptions reduction;
    RunFolder *folder;
    gint64 last_saved; /* 0 before the first time */
    bool warned;
} Run;

Limits limits_or_defaults(Limits asked)
{
    return (Limits){asked.cpu_seconds > 0 ? asked.cpu_seconds : DEFAULT_TIMEOUT_SECONDS,
                    asked.memory_mb > 0 ? asked.memory_mb : machine_memory_mb() / 2};
}

static Report *save_reduction(Run *run, const Reduction *reduction, bool finished, GError **error)
{
    g_autoptr(Report) report = report_of_reduction(reduction, &run->reduction, finished);
    bool is_first = !run->last_saved;

    fact_set_text(report->facts, "ptxbisect", run->options->version);
    run->last_saved = g_get_monotonic_time();
    if (is_first && !run->options->quiet)
        report_print_failure(report);
    if (!run_folder_save(run->folder, report, error))
        return NULL;
    if (is_first && !resume_record(run->folder, reduction->invocation, &run->reduction,
                                   reduction->user_files, error))
        return NULL;
    return g_steal_pointer(&report);
}

static void checkpoint(const Reduction *so_far, void *data)
{
    Run *run = data;
    g_autoptr(GError) error = NULL;

    if (run->last_saved && g_get_monotonic_time() - run->last_saved < CHECKPOINT_INTERVAL_US)
        return;

    g_autoptr(Report) report = save_reduction(run, so_far, false, &error);
    if (!report && !run->warned)
        progress_note("the best result so far is not saved: %s", error->message);
    run->warned |= !report;
}

static Report *report_compiling(const Run *run, const Reduction *reduction)
{
    g_autoptr(Words) command = invocation_command(reduction->invocation);
    g_autofree char *shown = words_quote(command);
    Report *report = report_new();

    json_object_set_new(report->facts, "options", option_facts(&run->reduction));
    if (!run->options->quiet)
        report_print_compiles(report, shown);
    return report;
}

static Report *finish(Run *run, const Reduction *reduction, GError **error)
{
    g_autoptr(Report) report = save_reduction(run, reduction, true, error);

    if (!report)
        return NULL;
    if (!run->options->quiet) {
        report_print_reproducer(report, run->options->folder);
        report_print_advice(report, run->options->folder);
    }
    return g_steal_pointer(&report);
}

static bool check_inputs_are_elsewhere(const Invocation *invocation, const char *folder,
                                       GError **error)
{
    g_autofree char *absolute = path_absolute(folder, NULL);

    for (guint i = 0; i < invocation->inputs->len; i++) {
        const char *input = words_at(invocation->inputs, i);
        g_autofree char *path = path_absolute(input, invocation->directory);

        if (path_below(path, absolute))
            return error_set(error, ERROR_INPUT,
                             "%s lies in the run folder %s; name another with --out", input,
                             folder);
    }
    return true;
}

Report *run_reduction(const Invocation *invocation, const RunOptions *options, GError **error)
{
    if (!check_inputs_are_elsewhere(invocation, options->folder, error))
        return NULL;

    g_autoptr(RunFolder) folder = run_folder_open(options->folder, error);
    if (!folder)
        return NULL;

    Run run = {options, options->reduction, folder};
    g_autofree char *verdicts = resume_begin(folder, invocation, &run.reduction, options->resume);
    run.reduction.cache_path = verdicts;

    g_autoptr(Reduction) reduction = reduce(invocation, &run.reduction, checkpoint, &run, error);
    if (!reduction)
        return NULL;
    return reduction->repro ? finish(&run, reduction, error) : report_compiling(&run, reduction);
}
