/* Which flags, architectures and optimisation levels the failure needs. All is tried on the
 * reproducer, which costs a fraction of the original. */
#include "triage/steps.h"

#include "judge/minimise.h"
#include "sys/parallel.h"
#include "sys/progress.h"
#include "sys/text.h"
#include "sys/watchdog.h"
#include "triage/settings.h"

/* In compiles of the original. Only a reproducer that is still large comes near it. */
#define BUDGET 3

typedef struct {
    GPtrArray *list; /* of SettingTrial: where it belongs */
    SettingTrial *trial;
    Invocation *invocation; /* NULL once the result is known */
} Task;

typedef struct {
    const Workspace *workspace;
    const Invocation *base; /* the reproducer's */
    Budget budget;
    GArray *tasks; /* of Task */
    Invocation *minimal;
} Sweep;

static bool is_a_setting(const Flag *flag)
{
    return flag->role == ROLE_OTHER || flag->role == ROLE_HOST_FLAGS;
}

/* `kept` has an entry for each flag that is a setting. */
static Invocation *with_settings(const Invocation *base, const bool *kept)
{
    g_autoptr(Words) words = words_new();

    for (guint i = 0; i < base->flags->len; i++) {
        const Flag *flag = base->flags->pdata[i];

        if (!is_a_setting(flag) || *kept++)
            words_extend(words, flag->words);
    }
    return invocation_with_flags(base, words);
}

static bool fails_with_settings(const bool *kept, void *data)
{
    Sweep *sweep = data;
    g_autoptr(Invocation) fewer = with_settings(sweep->base, kept);

    return reproducer_try(sweep->workspace, fewer, &sweep->budget) == TRIAL_SAME;
}

static Invocation *drop_needless_flags(Sweep *sweep)
{
    guint count = 0;

    for (guint i = 0; i < sweep->base->flags->len; i++)
        count += is_a_setting(sweep->base->flags->pdata[i]);

    g_autofree bool *kept = minimise(count, true, fails_with_settings, sweep, NULL);
    return with_settings(sweep->base, kept);
}

static void run_task(guint index, void *data)
{
    Sweep *sweep = data;
    Task *task = index > 0 ? &g_array_index(sweep->tasks, Task, index - 1) : NULL;

    if (!task) {
        sweep->minimal = drop_needless_flags(sweep);
    } else if (task->invocation && !budget_is_spent(&sweep->budget)) {
        progress_update("trying the reproducer with %s", task->trial->setting);
        task->trial->result = reproducer_try(sweep->workspace, task->invocation, &sweep->budget);
        g_clear_pointer(&task->invocation, invocation_free);
    }
}

/* A trial that was not made has no row. */
static void task_clear(void *data)
{
    Task *task = data;

    if (task->invocation) {
        invocation_free(task->invocation);
        g_ptr_array_remove(task->list, task->trial);
    }
}

/* Takes over `invocation`; NULL stands for the reproducer's own, which is known to fail. */
static void add_trial(Sweep *sweep, GPtrArray *list, const char *setting, Invocation *invocation)
{
    SettingTrial *trial = g_new(SettingTrial, 1);

    *trial = (SettingTrial){g_strdup(setting), TRIAL_SAME};
    g_ptr_array_add(list, trial);
    g_array_append_vals(sweep->tasks, &(Task){list, trial, invocation}, 1);
}

/* Those that ptxas knows, without their variants ("sm_90a"), and `own`. */
static Words *list_architectures(const Toolkit *toolkit, const char *own)
{
    g_autoptr(Words) known = toolkit_architectures(toolkit);
    Words *names = words_of(own, NULL);

    for (guint i = 0; i < known->len; i++)
        if (text_matches(words_at(known, i), "\\d$"))
            words_add_unique(names, words_at(known, i));
    versions_sort(names);
    return names;
}

/* "sm_90a", of the failing step or else of the reproducer's flags; NULL when neither says. */
static char *own_architecture(const Sweep *sweep)
{
    g_autoptr(Words) words = invocation_flag_words(sweep->base, ~ROLES(ROLE_ARCHITECTURE));
    g_autofree char *flags = words_join(words, " ");
    const char *step = sweep->workspace->failure->architecture;
    g_autofree char *number = text_capture(step ? step : flags, "(?:sm|compute)_(\\d+[a-z]?)");

    return number ? g_strconcat("sm_", number, NULL) : NULL;
}

/* Where the architecture is unlikely to matter, or each failure takes long, the oldest and the
 * newest stand for all. */
static void add_architectures(Sweep *sweep, bool is_about_code, GPtrArray *list)
{
    const Outcome *failure = sweep->workspace->failure;
    const Invocation *base = sweep->base;
    g_autofree char *own = own_architecture(sweep);
    if (!own)
        return;

    g_autoptr(Words) names = list_architectures(base->toolkit, own);
    bool tries_all =
        is_about_code && failure->kind != OUTCOME_HANG && failure->kind != OUTCOME_MEMORY;
    for (guint i = 0; i < names->len; i++) {
        const char *name = words_at(names, i);

        if (g_str_equal(name, own))
            add_trial(sweep, list, name, NULL);
        else if (tries_all || i == 0 || i + 1 == names->len)
            add_trial(sweep, list, name, invocation_for_architecture(base, name));
    }
}

static void add_levels(Sweep *sweep, const char *stage, GPtrArray *list)
{
    const Invocation *base = sweep->base;

    for (guint level = 0; level <= 3; level++) {
        g_autofree char *setting = level_flag(base, stage, level);

        if (setting)
            add_trial(sweep, list, setting, invocation_at_level(base, stage, level));
    }
}

/* Adds "PREFIX a, b" for the trials that compile. With `as_ranges`, a run is "a to d". */
static void describe_passes(Words *parts, const char *prefix, const GPtrArray *trials,
                            bool as_ranges)
{
    g_autoptr(Words) runs = words_new();

    for (guint first = 0, end; first < trials->len; first = MAX(end, first + 1)) {
        const SettingTrial *const *at = (const SettingTrial *const *)trials->pdata;

        for (end = first; end < trials->len && at[end]->result == TRIAL_COMPILES;)
            end++;
        if (as_ranges && end - first > 2)
            words_addf(runs, "%s to %s", at[first]->setting, at[end - 1]->setting);
        else
            for (guint i = first; i < end; i++)
                words_add(runs, at[i]->setting);
    }

    g_autofree char *list = words_join(runs, ", ");
    if (runs->len > 0)
        words_addf(parts, "%s %s", prefix, list);
}

static char *summarise(const Triage *result)
{
    g_autoptr(Words) parts = words_new();

    g_ptr_array_add(parts, result->needed_flags->len > 0 ? words_quote(result->needed_flags)
                                                         : g_strdup("no flag"));
    describe_passes(parts, "compiles for", result->architectures, true);
    describe_passes(parts, "compiles with", result->levels, false);
    return words_join(parts, "; ");
}

void bisect_flags(const Workspace *workspace, Triage *result)
{
    g_autoptr(GArray) tasks = g_array_new(false, false, sizeof(Task));
    Sweep sweep = {workspace, workspace->reduction->repro->program->invocation,
                   workspace_budget(workspace, BUDGET), tasks};
    Stage stage = workspace->failure->stage;
    const Rejection *rejection = result->rejection;
    /* A setting seldom brings a missing definition, or more room for the data of a kernel. */
    bool is_about_code =
        stage_has(stage, MAKES_CODE) && (!rejection || rejection_may_be_avoided(rejection) ||
                                         g_str_equal(rejection->kind, "architecture"));

    g_array_set_clear_func(tasks, task_clear);
    if (is_about_code && stage_has(stage, NEEDS_PTX))
        add_levels(&sweep, "ptxas", result->levels);
    if (is_about_code)
        add_levels(&sweep, "cicc", result->levels);
    add_architectures(&sweep, is_about_code, result->architectures);
    parallel_for(tasks->len + 1, workspace->options->jobs, run_task, &sweep);
    g_array_set_size(tasks, 0);

    g_autoptr(Invocation) minimal = sweep.minimal;
    if (interrupt_pending()) {
        g_ptr_array_set_size(result->architectures, 0);
        g_ptr_array_set_size(result->levels, 0);
        return;
    }

    bool architecture_matters = trials_have(result->architectures, TRIAL_COMPILES) ||
                                trials_have(result->architectures, TRIAL_DIFFERENT) ||
                                trials_have(result->architectures, TRIAL_UNSUPPORTED);
    for (guint i = 0; i < minimal->flags->len; i++) {
        const Flag *flag = minimal->flags->pdata[i];

        if (is_a_setting(flag) || (flag->role == ROLE_ARCHITECTURE && architecture_matters))
            words_extend(result->needed_flags, flag->words);
    }
    result->flags_summary = summarise(result);
}
