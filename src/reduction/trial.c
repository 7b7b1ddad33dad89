#include "reduction/trial.h"

#include "reducer/units.h"
#include "reduction/culprits.h"
#include "reduction/diagnosed.h"
#include "reduction/outside.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

#define SAVE_INTERVAL_US (G_USEC_PER_SEC / 2)
#define SIDE_FAILURE_LIMIT 5
#define PATIENCE_FACTOR 5

Reproducer *trial_reproducer(const Trial *trial, const Source *source)
{
    if (trial->libraries && source_zone_size(source, ZONE_LIBRARY) > 0)
        return libraries_reproducer(trial->libraries, trial->name, source, true);
    return reproducer_of_source(trial->name, source, trial->plain);
}

static PrintStyle style_of(const Trial *trial)
{
    return !trial->shortcut ? PRINT_READABLE : trial->is_strict ? PRINT_STRICT : PRINT_PREPROCESSED;
}

static Listing listing_of(const Trial *trial, const Source *source, const Printed *printed)
{
    return trial->shortcut ? (Listing){source, printed, "candidate.cu", 0}
                           : (Listing){source, printed, trial->name, REPRODUCER_HEADER_LINES};
}

/* An edit can send the compiler into a loop of its own, and the search must not wait for that. */
static Limits limits_of(Trial *trial)
{
    const Context *context = trial->context;
    Limits limits = context->search_limits;
    gint usual_ms = g_atomic_int_get(&trial->usual_ms);

    if (usual_ms > 0 && context->result->failure->kind != OUTCOME_HANG)
        limits.cpu_seconds = MIN(limits.cpu_seconds, 1 + PATIENCE_FACTOR * usual_ms / 1000.0);
    return limits;
}

static void note_usual_time(Trial *trial, const Outcome *failure)
{
    g_atomic_int_set(&trial->usual_ms, 1 + (gint)(1000 * failure->cpu_seconds));
}

static Outcome *compile_candidate(Trial *trial, const Source *source, const Printed *printed,
                                  const gint *cancel, char **ptx)
{
    const Context *context = trial->context;
    CompileOptions options = context->options->compile;

    options.cancel = cancel;
    options.gate = context->cores;
    options.up_to = context->result->failure;
    if (trial->shortcut) {
        g_autoptr(Words) texts = printed_units(printed, source);

        return shortcut_run(trial->shortcut, texts, &options, limits_of(trial), ptx);
    }

    g_autoptr(Reproducer) repro = trial_reproducer(trial, source);
    return outside_try(context, repro, &options);
}

Outcome *trial_compile(Trial *trial, const Source *source, char **ptx)
{
    g_autoptr(Printed) printed = source_print(source, style_of(trial));

    return compile_candidate(trial, source, printed, NULL, ptx);
}

/* Returns the last outcome. When even a second compile tells nothing, the machine is in trouble. */
static Outcome *compile_with_repeats(Trial *trial, const Source *source, const Printed *printed,
                                     const gint *cancel, Hearing *hearing, char **ptx)
{
    Outcome *outcome = NULL;

    do {
        if (ptx)
            g_clear_pointer(ptx, g_free);
        g_clear_pointer(&outcome, outcome_free);
        outcome = compile_candidate(trial, source, printed, cancel, ptx);
    } while (hearing_goes_on(hearing, outcome));
    if (hearing->verdict == VERDICT_UNKNOWN && !interrupt_pending() &&
        !(cancel && g_atomic_int_get(cancel)))
        context_trouble(trial->context,
                        g_error_new(PTXBISECT_ERROR, ERROR_MACHINE,
                                    "stopped, since the result of a compile is unknown: %s",
                                    outcome->message));
    return outcome;
}

Outcome *trial_reproduce(Trial *trial, const Source *source, Verdict *verdict, char **ptx)
{
    g_autoptr(Printed) printed = source_print(source, style_of(trial));
    Hearing hearing = {trial->context, HEARING_THOROUGH};
    Outcome *outcome = compile_with_repeats(trial, source, printed, NULL, &hearing, ptx);

    *verdict = hearing.verdict;
    return outcome;
}

static bool passes_control(const Trial *trial, const Source *source, GError **error)
{
    if (!trial->is_main || !trial->context->options->control)
        return true;

    g_autoptr(Reproducer) repro = trial_reproducer(trial, source);
    return outside_control(trial->context, repro, error);
}

/* A crash on code with errors may well be of our own making, and is not worth the user's time. */
static void note_side_failure(const Trial *trial, const Source *source, const Outcome *outcome)
{
    Context *context = trial->context;
    GPtrArray *known = context->result->side_failures;
    bool is_bug = outcome->kind == OUTCOME_CRASH || outcome->kind == OUTCOME_ICE;

    if (!is_bug || outcome->errors->len > (outcome->kind == OUTCOME_ICE))
        return;

    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    for (guint i = 0; i < known->len; i++)
        if (outcome_verdict(((SideFailure *)known->pdata[i])->outcome, outcome) == VERDICT_SAME)
            return;
    if (known->len < SIDE_FAILURE_LIMIT) {
        SideFailure *side = g_new(SideFailure, 1);

        *side = (SideFailure){outcome_copy(outcome), trial_reproducer(trial, source)};
        g_ptr_array_add(known, side);
    }
}

static char *key_of(const Trial *trial, const Printed *printed)
{
    Limits limits = trial->context->search_limits;
    OutcomeKind kind = trial->context->result->failure->kind;
    /* The limits follow measured times, and matter only when they are the failure. */
    g_autofree char *scope = g_strdup_printf("%s %d %g %u", trial->name, trial->shortcut != NULL,
                                             kind == OUTCOME_HANG ? limits.cpu_seconds : 0,
                                             kind == OUTCOME_MEMORY ? limits.memory_mb : 0);

    return verdict_cache_key(scope, printed->text);
}

static Verdict ask_compiler(Trial *trial, const Source *source, const gint *cancel,
                            Complaint *complaint)
{
    Context *context = trial->context;
    g_autoptr(Printed) printed = source_print(source, style_of(trial));
    g_autofree char *key = key_of(trial, printed);
    Verdict verdict = verdict_cache_get(context->cache, key);

    if (verdict != VERDICT_UNKNOWN)
        return verdict;

    Hearing hearing = {context};
    Listing listing = listing_of(trial, source, printed);
    g_autoptr(Outcome) outcome =
        compile_with_repeats(trial, source, printed, cancel, &hearing, NULL);
    verdict = hearing.verdict;
    g_atomic_int_add(&trial->spent_ms, (gint)(1000 * outcome_cost(outcome)));
    if (verdict == VERDICT_SAME)
        note_usual_time(trial, outcome);
    if (verdict == VERDICT_OTHER) {
        g_debug("%s: %s", stage_name(outcome->stage),
                outcome->errors->len ? words_at(outcome->errors, 0) : outcome->message);
        diagnosed_complaint(&listing, outcome, context->result->failure, complaint);
        note_side_failure(trial, source, outcome);
    } else if (verdict == VERDICT_SAME && !(diagnosed_holds(&listing, outcome, trial->construct) &&
                                            passes_control(trial, source, NULL))) {
        verdict = VERDICT_OTHER;
    }
    if (interrupt_pending() || (verdict == VERDICT_GONE && g_atomic_int_get(cancel)))
        return VERDICT_UNKNOWN;
    verdict_cache_put(context->cache, key, verdict);
    progress_update("reducing %s for %s: %d tokens, %u compiles, %.0f s",
                    source->language == LANGUAGE_PTX ? "PTX" : "CUDA",
                    stage_name(context->result->failure->stage), g_atomic_int_get(&trial->tokens),
                    compile_count() - context->compiles_before, context_seconds(context));
    return verdict;
}

/* What counts as valid changes during a run, so that is not kept with the verdicts. */
static Verdict judge(void *data, const Source *source, const gint *cancel, Complaint *complaint)
{
    Trial *trial = data;
    Verdict verdict = ask_compiler(trial, source, cancel, complaint);

    if (verdict != VERDICT_SAME || !trial->validity)
        return verdict;
    if (g_atomic_int_get(cancel))
        return VERDICT_UNKNOWN;
    return validity_holds(trial->validity, source) && !interrupt_pending() ? verdict
                                                                           : VERDICT_OTHER;
}

Verdict trial_judge(Trial *trial, const Source *candidate, const gint *cancel)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(GQuark));

    return judge(trial, candidate, cancel, &(Complaint){spans, names});
}

static void was_needed(void *data, const Source *base, const Edit *edit)
{
    culprits_note_evidence(((Trial *)data)->evidence, base, edit);
}

static Facts *describe(void *data, const Source *source, const gint *cancel)
{
    return front_end_describe(((Trial *)data)->context->front_end, source, cancel);
}

static void save(Trial *trial)
{
    g_autoptr(Source) best = g_steal_pointer(&trial->unsaved);
    gint64 began = g_get_monotonic_time();

    if (!best)
        return;
    verdict_cache_save_best(trial->context->cache, best);
    if (trial->is_main)
        context_keep(trial->context, trial_reproducer(trial, best));

    /* The search waits meanwhile, so a large source is saved less often. */
    gint64 now = g_get_monotonic_time();
    trial->next_save = now + MAX(SAVE_INTERVAL_US, 30 * (now - began));
}

void trial_accept(Trial *trial, const Source *best)
{
    g_atomic_int_set(&trial->tokens, source_size(best));
    if (trial->is_main)
        context_note_size(trial->context, trial->tokens);
    g_clear_pointer(&trial->unsaved, source_unref);
    trial->unsaved = source_ref(best);
    if (g_get_monotonic_time() >= trial->next_save)
        save(trial);
}

static void improved(void *data, const Source *best)
{
    trial_accept(data, best);
}

static bool must_stop(void *data)
{
    Trial *trial = data;

    return context_must_stop(trial->context) ||
           (trial->allowed_ms > 0 && g_atomic_int_get(&trial->spent_ms) > trial->allowed_ms);
}

bool trial_tighten(const Trial *trial, const Source *so_far)
{
    return !trial->validity || validity_tighten(trial->validity, so_far);
}

void trial_try_strictness(Trial *trial, const Source *so_far)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(GQuark));
    const gint never = 0;

    trial->is_strict = true;
    trial->is_strict =
        ask_compiler(trial, so_far, &never, &(Complaint){spans, names}) == VERDICT_SAME;
}

static bool is_known_to_fail(const Trial *trial, const Source *source)
{
    g_autoptr(Printed) printed = source_print(source, style_of(trial));
    g_autofree char *key = key_of(trial, printed);

    return verdict_cache_get(trial->context->cache, key) == VERDICT_SAME;
}

Source *trial_resumed_source(Trial *trial, const Source *start)
{
    g_autoptr(Source) best = verdict_cache_load_best(trial->context->cache, start);

    if (!best)
        return NULL;
    trial->is_strict = !is_known_to_fail(trial, best);
    if (is_known_to_fail(trial, best))
        return g_steal_pointer(&best);
    trial->is_strict = false;
    return NULL;
}

Source *trial_begin(Trial *trial, const Source *start, const Outcome *outcome, GError **error)
{
    bool is_cuda = start->language == LANGUAGE_CUDA;

    if (!passes_control(trial, start, error))
        return NULL;
    if (is_cuda && trial->shortcut)
        trial->validity = validity_new(trial->context, start);
    note_usual_time(trial, outcome);
    trial->memory = search_memory_new(is_cuda ? &cuda_grammar : &ptx_grammar);

    g_autoptr(Printed) printed = outcome->file ? source_print(start, style_of(trial)) : NULL;
    Listing listing = listing_of(trial, start, printed);
    trial->construct = diagnosed_construct(&listing, outcome);

    Source *first = diagnosed_mark(&listing, outcome);
    trial->start = source_ref(first);
    trial->evidence = g_hash_table_new(NULL, NULL);
    trial->tokens = (gint)source_size(first);
    if (trial->is_main)
        context_note_size(trial->context, trial->tokens);
    if (trial->is_main && !trial->start_is_kept)
        context_keep(trial->context, trial_reproducer(trial, first));
    trial->next_save = g_get_monotonic_time() + SAVE_INTERVAL_US;
    return first;
}

static bool ptx_is_read(const Trial *trial)
{
    Stage stage = trial->context->result->failure->stage;

    return stage == STAGE_PTXAS || stage == STAGE_NVLINK;
}

bool trial_code_matters(const Trial *trial)
{
    Stage stage = trial->context->result->failure->stage;

    return ptx_is_read(trial) || stage == STAGE_CICC || stage == STAGE_TILEIRAS ||
           (trial->shortcut && trial->shortcut->needs_stubs);
}

Source *trial_search(Trial *trial, const Source *start, SearchOptions options)
{
    const Context *context = trial->context;
    bool is_cuda = start->language == LANGUAGE_CUDA;
    Oracle oracle = {judge,      is_cuda && trial->shortcut ? describe : NULL,
                     improved,   must_stop,
                     was_needed, trial};

    options.grammar = is_cuda ? &cuda_grammar : &ptx_grammar;
    options.jobs = options.jobs ? options.jobs : context->options->jobs;
    options.ptx_is_read = ptx_is_read(trial);
    options.code_matters = trial_code_matters(trial);
    options.stats = context->result->pass_stats;
    options.memory = trial->memory;

    Source *best = search(start, &oracle, &options);
    if (context->result->stopped_early)
        save(trial);
    return best;
}

void trial_advance(Trial *trial, Source **source, SearchOptions options)
{
    g_autoptr(Source) start = *source;

    *source = trial_search(trial, start, options);
}

void trial_name_culprits(Trial *trial, const Source *reduced)
{
    if (!trial->context->result->stopped_early)
        culprits_rank(trial->context, trial->start, reduced, trial->evidence);
}

void trial_review(Trial *trial, Source **source, guint zones, double cpu_seconds)
{
    search_memory_forget_failures(trial->memory);
    trial->spent_ms = 0;
    trial->allowed_ms = (gint)(1000 * cpu_seconds);
    trial_advance(trial, source, (SearchOptions){.zones = zones});
    trial->allowed_ms = 0;
}

void trial_clear(Trial *trial)
{
    g_clear_pointer(&trial->construct, g_hash_table_unref);
    g_clear_pointer(&trial->validity, validity_free);
    g_clear_pointer(&trial->memory, search_memory_free);
    g_clear_pointer(&trial->start, source_unref);
    g_clear_pointer(&trial->evidence, g_hash_table_unref);
    g_clear_pointer(&trial->unsaved, source_unref);
}
