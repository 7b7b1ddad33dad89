#include "report/run.h"

#include "report/anonymize.h"
#include "report/checked.h"
#include "report/clean.h"
#include "report/explain.h"
#include "report/folder_choice.h"
#include "report/formats.h"
#include "report/gather.h"
#include "report/replay.h"
#include "report/resume.h"
#include "report/share.h"
#include "sys/files.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

/* The verdicts are on disk, so --resume soon regains what falls between two checkpoints. The search
 * waits while one is saved, so a large reproducer is saved less often. */
#define CHECKPOINT_INTERVAL_US (G_USEC_PER_SEC / 2)
#define SEARCH_TIME_PER_SAVE 50

typedef struct {
    const RunOptions *options;
    ReductionOptions reduction;
    RunFolder *folder;
    const Reduction *reduced; /* once the search has ended */
    gint64 next_save;
    json_t *shown_culprit; /* as it was printed while the search went on, or NULL */
    bool has_shown_failure, has_saved, warned;
} Run;

/* Also prints the failure, the first time. */
static Report *describe(Run *run, const Reduction *reduction, bool finished)
{
    Report *report = report_of_reduction(reduction, &run->reduction, finished);

    fact_set_text(report->facts, "ptxbisect", run->options->version);
    if (run->options->anonymize)
        json_object_set_new(fact(report->facts, "options"), "anonymize", json_true());
    if (!run->has_shown_failure)
        report_print_failure(report);
    run->has_shown_failure = true;
    return report;
}

static bool save(Run *run, const Reduction *reduction, const Report *report, GError **error)
{
    if (!run->has_saved)
        run_folder_spare(run->folder, reduction->user_files);
    if (!run_folder_save(run->folder, report, NULL, error))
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
        report_print_culprit(report, NULL, false);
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
    if (run->folder->earlier)
        report_add_note(report, "%s is from an earlier run, and is left as it was",
                        run->options->folder);
    report_print_compiles(report, shown);
    return report;
}

static const char *save_while_explaining(const Report *report, void *data)
{
    Run *run = data;

    save_or_warn(run, run->reduced, report);
    return run->folder->shown;
}

/* Returns what the bundle is to hold. */
static Report *add_markdown(Report *report, const Report *cleaned, const Toolkit *toolkit)
{
    Report *shared = report_to_share(report, cleaned, toolkit);
    g_autofree char *markdown = report_markdown(shared);

    report_add_file(report, "report.md", markdown);
    return shared;
}

/* `cleaned` is NULL for a run that writes no documents. */
static bool conclude(Run *run, Report *report, const Report *cleaned, GError **error)
{
    const Reduction *reduction = run->reduced;
    bool is_stopped = reduction->stopped_early || interrupt_pending();

    fact_set_text(report->facts, "state", is_stopped ? "stopped" : "finished");
    if (!cleaned)
        return run_folder_save(run->folder, report, NULL, error);

    g_autoptr(Report) shared = add_markdown(report, cleaned, reduction->invocation->toolkit);
    g_autofree char *html = report_html(report, reduction->user_files);
    report_add_file(report, "report.html", html);
    return run_folder_save(run->folder, report, shared, error);
}

/* After a signal the run goes on to its report, which the gate then keeps the reproducer out of. */
static bool anonymize(Run *run, Report *report, GError **error)
{
    g_autoptr(GError) cause = NULL;

    if (report_anonymize(report, run->reduced->invocation->toolkit, &cause))
        return save(run, run->reduced, report, error);
    if (interrupt_pending()) {
        report_add_note(report, "the reproducers in the run folder are not anonymized");
        return true;
    }
    g_propagate_prefixed_error(error, g_steal_pointer(&cause),
                               "%s is not anonymized: ", run->folder->shown);
    return false;
}

/* What each step finds is saved before the next begins, so even kill -9 costs only that step. */
static Report *finish(Run *run, const Reduction *reduction, GError **error)
{
    const RunOptions *options = run->options;
    g_autoptr(Report) report = describe(run, reduction, true);
    g_autoptr(Report) cleaned = NULL;

    run->reduced = reduction;
    report_print_culprit(report, run->shown_culprit, true);
    if (!save(run, reduction, report, error) ||
        (options->anonymize && !anonymize(run, report, error)))
        return NULL;
    report_print_reproducer(report, run->folder->shown);
    if (!options->reduce_only && (reduction->repro->verified || interrupt_pending()))
        cleaned = report_explain(report, reduction, options, save_while_explaining, run);
    if (!conclude(run, report, cleaned, error))
        return NULL;
    report_print_advice(report, run->folder->shown, run->folder->is_aside ? options->folder : NULL);
    return g_steal_pointer(&report);
}

Report *run_reduction(const Invocation *invocation, const RunOptions *options, GError **error)
{
    if (!run_folder_check_inputs(options->folder, invocation, error))
        return NULL;

    g_autoptr(RunFolder) folder = run_folder_open(options->folder, invocation, error);
    if (!folder)
        return NULL;

    Run run = {options, options->reduction, folder};
    g_autofree char *verdicts = resume_begin(folder, invocation, &run.reduction, options->resume);
    run.reduction.cache_path = verdicts;

    g_autoptr(Reduction) reduction = reduce(invocation, &run.reduction, checkpoint, &run, error);
    Report *report = !reduction         ? NULL
                     : reduction->repro ? finish(&run, reduction, error)
                                        : report_compiling(&run, reduction);
    resume_end(folder);
    json_decref(run.shown_culprit);
    return report;
}

bool run_anonymize_stored(const char *path, GError **error)
{
    g_autoptr(RunFolder) folder = run_folder_open(path, NULL, error);
    g_autoptr(Report) report = folder ? report_read(path, error) : NULL;

    if (!report)
        return false;

    g_autoptr(Toolkit) toolkit = report_toolkit(report, NULL, NULL);
    g_autoptr(Words) dropped = entry_files(fact(report->facts, "short"));
    g_autoptr(GError) cause = NULL;
    json_object_set_new(fact(report->facts, "options"), "anonymize", json_true());
    if (!toolkit || !facts_are_reduced(report->facts) || !report_anonymize(report, toolkit, &cause))
        progress_note("%s cannot be anonymized now, so its bundle holds no reproducer%s%s", path,
                      cause ? ": " : "", cause ? cause->message : "");
    if (fact(report->facts, "short"))
        g_ptr_array_set_size(dropped, 0);

    g_autoptr(Report) cleaned = report_clean(report, toolkit);
    g_autoptr(Report) shared = folder_holds(path, BUNDLE_NAME) || folder_holds(path, "report.md")
                                   ? add_markdown(report, cleaned, toolkit)
                                   : NULL;
    return run_folder_amend(folder, report, shared, dropped, error);
}
