/* cudafe++ writes the module id, and cicc reads it. Here each cicc makes its own, which is the same
 * whenever the source defines something external. Where it is not, that pass must run again for the
 * sake of the steps after it, unless a failure keeps those from running. */
#include "cuda/head_start.h"

#define MAKES_ID "--gen_module_id_file"
#define NAMES_ID "--module_id_file_name"

typedef struct {
    guint start, end; /* its steps */
    gint cancel;
    const char *shared_id; /* the paths, when it makes its own */
    char *own_id;
} Pass;

typedef struct {
    const Plan *plan;
    const CompileOptions *options;
    GArray *passes;
    GPtrArray *outcomes;
    gint has_failed;
} Race;

static GArray *list_passes(const Plan *plan, guint count)
{
    GArray *passes = g_array_new(FALSE, FALSE, sizeof(Pass));

    for (guint i = 0; i < count; i++) {
        const Step *step = plan->steps->pdata[i];
        Pass *last = passes->len ? &g_array_index(passes, Pass, passes->len - 1) : NULL;
        Pass fresh = {i, i + 1};

        if (!stage_has(step->stage, IN_PASS) || step->unit != 0)
            break;
        if (step->stage == STAGE_PREPROCESS)
            g_array_append_val(passes, fresh);
        else if (last)
            last->end++;
        else
            break;
    }
    return passes;
}

static Words *with_own_id(const Race *race, Pass *pass, const Step *step)
{
    Words *argv = words_copy(step->argv);
    guint at;

    if (pass->start == 0 || words_contain(argv, MAKES_ID) ||
        !g_ptr_array_find_with_equal_func(argv, NAMES_ID, g_str_equal, &at))
        return argv;

    g_autofree char *name = g_strdup_printf("pass-%u.module_id", pass->start);
    pass->shared_id = words_at(step->argv, at + 1);
    pass->own_id = scratch_file(race->plan->scratch, name);
    g_free(argv->pdata[at + 1]);
    argv->pdata[at + 1] = g_strdup(pass->own_id);
    g_ptr_array_insert(argv, (int)at, g_strdup(MAKES_ID));
    return argv;
}

static void run_pass(guint index, void *data)
{
    Race *race = data;
    Pass *pass = &g_array_index(race->passes, Pass, index);
    CompileOptions options = *race->options;
    bool passes = true;

    options.cancel = &pass->cancel;
    for (guint i = pass->start; i < pass->end && passes && !g_atomic_int_get(&pass->cancel); i++) {
        Step step = *(const Step *)race->plan->steps->pdata[i];
        g_autoptr(Words) argv = with_own_id(race, pass, &step);

        step.argv = argv;

        Outcome *outcome =
            compile_step(race->plan, &step, step_directory(&step, race->plan), &options);
        race->outcomes->pdata[i] = outcome;
        passes = outcome->kind == OUTCOME_COMPILES;
    }
    if (passes)
        return;
    g_atomic_int_set(&race->has_failed, 1);
    /* nvcc would never get to the later ones. */
    for (guint i = index + 1; i < race->passes->len; i++)
        g_atomic_int_set(&g_array_index(race->passes, Pass, i).cancel, 1);
}

static bool ids_differ(const Pass *pass)
{
    g_autofree char *shared = NULL, *own = NULL;

    return g_file_get_contents(pass->shared_id, &shared, NULL, NULL) &&
           g_file_get_contents(pass->own_id, &own, NULL, NULL) && !g_str_equal(shared, own);
}

static void free_outcome(void *outcome)
{
    if (outcome)
        outcome_free(outcome);
}

GPtrArray *head_start(const Plan *plan, guint count, const CompileOptions *options)
{
    g_autoptr(GArray) passes = list_passes(plan, count);
    Race race = {plan, options, passes, g_ptr_array_new_with_free_func(free_outcome)};

    g_ptr_array_set_size(race.outcomes, (int)count);
    if (options->jobs < 2 || passes->len < 2 ||
        (options->up_to && options->up_to->stage == STAGE_PREPROCESS))
        return race.outcomes;
    parallel_for(passes->len, options->jobs, run_pass, &race);
    for (guint i = 0; i < passes->len; i++) {
        const Pass *pass = &g_array_index(passes, Pass, i);
        bool runs_again = pass->own_id && !race.has_failed && ids_differ(pass);

        for (guint j = pass->start + 1; runs_again && j < pass->end; j++)
            free_outcome(g_steal_pointer(&race.outcomes->pdata[j]));
        g_free(pass->own_id);
    }
    return race.outcomes;
}
