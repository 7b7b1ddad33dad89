/* Reduces one member of each group. Each reduction is a ptxbisect of its own, so one that crashes
 * or overstays costs only itself. */
#include "nightly/formats.h"
#include "nightly/history.h"
#include "run/run.h"
#include "sys/clock.h"
#include "sys/files.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

#include <sys/stat.h>

/* With less time than this a reduction has little to show, so the rest wait for the next night. */
#define LEAST_SHARE_SECONDS 60.0

/* --time-limit stops the search, after which a run still verifies, explains and reports. */
#define FINISHING_SECONDS 120.0

const char *reduction_state_name(ReductionState state)
{
    static const char *const names[] = {"pending", "unfinished", "done", "failed", "impossible"};

    return names[state];
}

/* A steady failure before a flaky one, then the smallest file. NULL when all are refusals. */
static const Cell *choose_member(const Group *group)
{
    const Cell *best = NULL;
    gint64 least = G_MAXINT64;

    for (guint i = 0; i < group->members->len; i++) {
        const Cell *cell = group->members->pdata[i];
        struct stat status;

        if (cell->result->refused || stat(cell->kernel->path, &status) != 0)
            continue;

        gint64 cost = status.st_size + (result_is_flaky(cell->result) ? G_MAXINT32 : 0);
        if (cost < least) {
            least = cost;
            best = cell;
        }
    }
    return best;
}

static Words *arguments_for(const Night *night, const Cell *cell, const Invocation *invocation,
                            const char *folder, double seconds)
{
    const Words *places = night->options->toolkit_places;
    g_autofree char *self = g_file_read_link("/proc/self/exe", NULL);
    g_autoptr(Words) command = invocation_command(invocation);
    Words *argv = words_of(self, "--out", folder, NULL);

    words_addf(argv, "--time-limit=%.0f", MAX(seconds, 1));
    words_addf(argv, "-j%u", night->options->jobs);
    words_addf(argv, "--timeout=%g", cell->limits.cpu_seconds);
    words_addf(argv, "--memory-limit=%u", cell->limits.memory_mb);
    for (guint i = 0; i < places->len; i++) {
        words_add(argv, "--toolkits");
        g_ptr_array_add(argv, path_absolute(words_at(places, i), NULL));
    }
    for (guint i = 0; i < night->columns->len; i++) {
        const Toolkit *toolkit = ((const Column *)night->columns->pdata[i])->toolkit;

        if (toolkit && toolkit->nvcc && toolkit != cell->column->toolkit)
            words_addf(argv, "--toolkits=%s", toolkit->root);
    }
    if (folder_holds(folder, "report.json"))
        words_add(argv, "--resume");
    if (night->options->anonymize)
        words_add(argv, "--anonymize");
    words_extend(argv, night->options->reduce_options);
    words_add(argv, "--");
    words_extend(argv, command);
    return argv;
}

static char *folder_of(const Night *night, const Group *group)
{
    return g_build_filename(night->out, GROUPS_NAME, group->id, NULL);
}

static bool holds_unfinished_run(const char *folder)
{
    g_autoptr(json_t) json = report_json_of_folder(folder);

    return json && !json_text_is(json, "state", "finished");
}

/* What the time, the machine or a signal prevented is tried again on the next night. */
static ReductionState state_after(const Process *process, const char *folder)
{
    const int machine_at_fault = 3;
    bool was_prevented = interrupt_pending() || process->ending == ENDED_UNSTARTED ||
                         process->ending == ENDED_CANCELLED ||
                         (process->ending == ENDED_BY_EXIT && process->status == machine_at_fault);

    if (!process_succeeded(process) && !was_prevented)
        return REDUCTION_FAILED;
    if (holds_unfinished_run(folder))
        return REDUCTION_UNFINISHED;
    return was_prevented ? REDUCTION_PENDING : REDUCTION_DONE;
}

static bool reduce_group(const Night *night, Group *group, double seconds, GError **error)
{
    const Cell *cell = choose_member(group);
    g_autoptr(Invocation) invocation = cell ? cell_invocation(cell, NULL) : NULL;

    if (!invocation)
        return true;

    g_autofree char *groups = g_build_filename(night->out, GROUPS_NAME, NULL);
    g_autofree char *folder = folder_of(night, group);
    g_autofree char *log = g_strconcat(folder, ".log", NULL);
    g_autoptr(Words) argv = arguments_for(night, cell, invocation, folder, seconds);
    if (!folder_make(groups, error))
        return false;

    progress_note("reducing %s for %s, within %.0f s", cell->kernel->name, group->id, seconds);
    g_autoptr(Process) process =
        process_run(&(Command){argv, invocation->directory, invocation->environment,
                               .wall_seconds = seconds + MAX(seconds, FINISHING_SECONDS)});
    group->reduction = state_after(process, folder);
    return file_write(log, process->log, error) && history_save_groups(night, error) &&
           interrupt_check(error);
}

static int compare_urgency(const void *a, const void *b)
{
    static const int rank[STATUS_COUNT] = {[STATUS_KNOWN] = 1, [STATUS_FLAKY] = 2};
    const Group *one = *(Group *const *)a, *other = *(Group *const *)b;

    /* One that never ends must not keep others from beginning. */
    if (one->reduction != other->reduction)
        return (int)one->reduction - (int)other->reduction;
    return rank[one->status] - rank[other->status];
}

static GPtrArray *waiting_groups(const Night *night)
{
    GPtrArray *waiting = g_ptr_array_new();

    for (guint i = 0; i < night->groups->len; i++) {
        Group *group = night->groups->pdata[i];
        g_autofree char *folder = folder_of(night, group);

        /* A history may count a reduction as done that --time-limit stopped. */
        if (group->reduction == REDUCTION_DONE && holds_unfinished_run(folder))
            group->reduction = REDUCTION_UNFINISHED;
        if ((group->reduction != REDUCTION_PENDING && group->reduction != REDUCTION_UNFINISHED) ||
            group->members->len == 0)
            continue;
        if (choose_member(group))
            g_ptr_array_add(waiting, group);
        else
            group->reduction = REDUCTION_IMPOSSIBLE;
    }
    g_ptr_array_sort(waiting, compare_urgency);
    return waiting;
}

/* Every folder, since a group that is fixed or forgotten still has its bundle. */
static bool anonymize_earlier_nights(const Night *night, GError **error)
{
    g_autoptr(Words) reports = folder_glob(night->out, GROUPS_NAME "/*/report.json");

    for (guint i = 0; i < reports->len; i++) {
        g_autofree char *folder = g_path_get_dirname(words_at(reports, i));
        g_autoptr(json_t) json = report_json_of_folder(folder);

        if (!json_at(json, "anonymized") &&
            !(run_anonymize_stored(folder, error) && interrupt_check(error))) {
            g_prefix_error(error, "%s is not anonymized: ", folder);
            return false;
        }
    }
    return true;
}

bool night_reduce(Night *night, GError **error)
{
    g_autoptr(GPtrArray) waiting = waiting_groups(night);
    gint64 began = g_get_monotonic_time();

    for (guint i = 0; i < waiting->len; i++) {
        double left = night->options->reduce_seconds - seconds_since(began);
        double share = MAX(left / (waiting->len - i), MIN(left, LEAST_SHARE_SECONDS));

        if (left <= 0)
            break;
        if (!reduce_group(night, waiting->pdata[i], share, error))
            return false;
        night->reduce_seconds = seconds_since(began);
    }
    return !night->options->anonymize || anonymize_earlier_nights(night, error);
}
