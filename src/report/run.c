#include "report/run.h"

#include "doctor/environment.h"
#include "report/anonymize.h"
#include "report/checked.h"
#include "report/formats.h"
#include "report/gather.h"
#include "report/resume.h"
#include "report/share.h"
#include "sys/files.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

#include <sys/resource.h>
#include <unistd.h>

/* The verdicts are on disk, so --resume soon regains what falls between two checkpoints. The search
 * waits while one is saved, so a large reproducer is saved less often. */
#define CHECKPOINT_INTERVAL_US (G_USEC_PER_SEC / 2)
#define SEARCH_TIME_PER_SAVE 50
#define CHECK_NICENESS 10

typedef struct {
    const RunOptions *options;
    ReductionOptions reduction;
    RunFolder *folder;
    gint64 next_save;
    json_t *shown_culprit; /* as it was printed while the search went on, or NULL */
    bool has_shown_failure, has_saved, warned;
} Run;

/* Also prints the failure, the first time. */
static Report *describe(Run *run, const Reduction *reduction, bool finished)
{
    Report *report = report_of_reduction(reduction, &run->reduction, finished);

    fact_set_text(report->facts, "ptxbisect", run->options->version);
    if (!run->has_shown_failure)
        report_print_failure(report);
    run->has_shown_failure = true;
    return report;
}

static bool save(Run *run, const Reduction *reduction, const Report *report, GError **error)
{
    if (!run_folder_save(run->folder, report, error))
        return false;
    if (!run->has_saved)
        run->has_saved = resume_record(run->folder, reduction->invocation, &run->reduction,
                                       reduction->user_files, error);
    return run->has_saved;
}

static void save_or_warn(Run *run, const Reduction *reduction, const Report *report)
{
    g_autoptr(GError) error = NULL;

    if (!save(run, reduction, report, &error) && !run->warned)
        progress_note("the best result so far is not saved: %s", error->message);
    run->warned |= error != NULL;
}

static void checkpoint(const Reduction *so_far, void *data)
{
    Run *run = data;
    bool has_news = !run->shown_culprit && so_far->culprits->len > 0;
    gint64 began = g_get_monotonic_time();

    if (began < run->next_save && !has_news)
        return;

    g_autoptr(Report) report = describe(run, so_far, false);
    if (has_news) {
        report_print_culprit(report, NULL);
        run->shown_culprit = json_deep_copy(json_array_get(fact(report->facts, "culprits"), 0));
    }
    if (!so_far->repro)
        return;
    save_or_warn(run, so_far, report);

    gint64 now = g_get_monotonic_time();
    run->next_save = now + MAX(CHECKPOINT_INTERVAL_US, SEARCH_TIME_PER_SAVE * (now - began));
}

static Report *report_compiling(const Run *run, const Reduction *reduction)
{
    g_autoptr(Words) command = invocation_command(reduction->invocation);
    g_autofree char *shown = words_quote(command);
    Report *report = report_new();

    json_object_set_new(report->facts, "options", option_facts(&run->reduction));
    if (!run->options->reduce_only)
        report_add_findings(report, reduction->invocation, NULL);
    if (run->folder->facts)
        report_add_note(report, "%s is from an earlier run, and is left as it was",
                        run->options->folder);
    report_print_compiles(report, shown);
    return report;
}

static json_t *culprit_path(const Reduction *reduction)
{
    const GPtrArray *lists[] = {reduction->culprits, reduction->way, reduction->needed};
    json_t *path = json_array();

    for (size_t i = 0; i < G_N_ELEMENTS(lists); i++)
        for (guint j = 0; lists[i] && j < lists[i]->len; j++)
            json_array_append_new(path, place_facts(lists[i]->pdata[j], reduction->invocation));
    return path;
}

typedef struct {
    Run *run;
    const Reduction *reduction;
    Report *report;
    Report *checked; /* what the memory checks add to it, kept apart while both are written */
} Explanation;

static void show_workaround(const Workaround *workaround, void *data)
{
    const Explanation *work = data;

    report_add_workaround(work->report, workaround, work->reduction->invocation);
    save_or_warn(work->run, work->reduction, work->report);
    report_print_workaround(work->report, work->run->options->folder);
}

static void check_memory(const Explanation *work)
{
    g_autoptr(json_t) path = culprit_path(work->reduction);

    report_add_findings(work->checked, work->reduction->invocation, path);
}

/* It takes the time that triage leaves. On Linux a thread has its own priority, which the programs
 * that it starts inherit. */
static void *check_memory_in_background(void *data)
{
    setpriority(PRIO_PROCESS, gettid(), getpriority(PRIO_PROCESS, 0) + CHECK_NICENESS);
    check_memory(data);
    return NULL;
}

/* A step that fails here leaves a note: the reproducer is worth a report without it. */
static void explain(Run *run, const Reduction *reduction, Report *report)
{
    guint jobs = run->reduction.jobs;
    g_autoptr(Gate) gate = gate_new(jobs);
    g_autoptr(Report) checked = report_new();
    Explanation work = {run, reduction, report, checked};
    TriageOptions options = {jobs,
                             run->reduction.compile,
                             run->options->toolkit_places,
                             run->options->fetch_versions,
                             .on_workaround = show_workaround,
                             .data = &work};
    GThread *checks = jobs > 1 ? g_thread_new("checks", check_memory_in_background, &work) : NULL;

    options.compile.gate = gate;

    g_autoptr(Triage) found = triage(reduction, &options);
    report_add_triage(report, reduction, found);
    save_or_warn(run, reduction, report);
    report_print_triage(report);
    progress_update("checking memory use");
    if (checks)
        g_thread_join(checks);
    else
        check_memory(&work);
    FOR_EACH_FACT (note, checked->facts, "notes")
        report_add_note(report, "%s", json_string_value(note));
    json_object_del(checked->facts, "notes");
    json_object_update(report->facts, checked->facts);

    g_autoptr(Environment) environment = environment_new(reduction->invocation);
    json_object_set_new(report->facts, "environment", environment_to_json(environment));
    report_add_peak_memory(report);
}

static bool write_documents(Run *run, const Reduction *reduction, Report *report, GError **error)
{
    g_autoptr(Report) shared = report_to_share(report, reduction->invocation, error);

    if (!shared)
        return false;

    g_autofree char *markdown = report_markdown(shared);
    g_autofree char *html = report_html(report, reduction->user_files);
    report_add_file(report, "report.md", markdown);
    report_add_file(report, "report.html", html);
    return run_folder_save(run->folder, report, error) &&
           run_folder_save_bundle(run->folder, shared, error);
}

/* What each step finds is saved before the next begins, so a signal costs only the step at work. */
static Report *finish(Run *run, const Reduction *reduction, GError **error)
{
    const RunOptions *options = run->options;
    g_autoptr(Report) report = describe(run, reduction, true);

    report_print_culprit(report, run->shown_culprit);
    if (!save(run, reduction, report, error))
        return NULL;
    if (options->anonymize && !(report_anonymize(report, reduction->invocation, error) &&
                                run_folder_save(run->folder, report, error))) {
        g_prefix_error(error, "%s is not anonymized: ", options->folder);
        return NULL;
    }
    report_print_reproducer(report, options->folder);
    if (!options->reduce_only && reduction->repro->verified && !interrupt_pending()) {
        explain(run, reduction, report);
        if (!run_folder_save(run->folder, report, error) ||
            (!interrupt_pending() && !write_documents(run, reduction, report, error)))
            return NULL;
    }
    report_print_advice(report, options->folder);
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
    Report *report = !reduction         ? NULL
                     : reduction->repro ? finish(&run, reduction, error)
                                        : report_compiling(&run, reduction);
    json_decref(run.shown_culprit);
    return report;
}
