#include "reduction/context.h"

#include "sys/watchdog.h"

#include <math.h>

/* The share of failing candidates that a flaky failure may make us overlook. */
#define MISS_RATE 0.03
#define REPEAT_LIMIT 50
#define STACK_ATTEMPTS 4

double context_seconds(const Context *context)
{
    return (double)(g_get_monotonic_time() - context->began) / G_USEC_PER_SEC;
}

double context_budget(const Context *context, double compiles)
{
    return compiles * MAX(context->compile_seconds, 1);
}

bool context_must_stop(Context *context)
{
    double limit = context->options->time_limit_seconds;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);

    context->result->stopped_early |=
        interrupt_pending() || context->trouble || (limit > 0 && context_seconds(context) >= limit);
    return context->result->stopped_early;
}

void context_trouble(Context *context, GError *error)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);

    if (context->trouble)
        g_error_free(error);
    else
        context->trouble = error;
}

void context_count(Context *context)
{
    context->result->seconds = context_seconds(context);
    context->result->compiles = compile_count() - context->compiles_before;
    context->result->compiler_seconds = compile_busy_seconds();
    context->result->libclang_seconds = front_end_busy_seconds(context->front_end);
}

void context_note_size(Context *context, guint tokens)
{
    Sample sample = {context_seconds(context), compile_count() - context->compiles_before, tokens};

    g_array_append_val(context->result->history, sample);
}

/* What is not yet verified has outlasted either the search's limit or the real one. */
static void note_slowness(const Context *context, Reproducer *repro)
{
    double real = context->options->compile.limits.cpu_seconds;
    double search = context->search_limits.cpu_seconds;

    if (context->result->failure->kind == OUTCOME_HANG && !repro->verified) {
        repro->cpu_seconds = search > 0 ? MIN(search, real) : real;
        repro->was_stopped = true;
    }
}

void context_keep(Context *context, Reproducer *repro)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);

    note_slowness(context, repro);
    g_clear_pointer(&context->result->repro, reproducer_free);
    context->result->repro = repro;
    context_count(context);
    if (context->checkpoint)
        context->checkpoint(context->result, context->checkpoint_data);
}

void context_tell_culprit(Context *context, Place *culprit, GPtrArray *way)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);
    Reduction *result = context->result;

    g_debug("culprit %s:%u after %.2f s", culprit->path, culprit->line, context_seconds(context));
    g_ptr_array_set_size(result->culprits, 0);
    g_ptr_array_add(result->culprits, culprit);
    g_ptr_array_unref(result->way);
    result->way = way;
    context_count(context);
    if (context->checkpoint)
        context->checkpoint(result, context->checkpoint_data);
}

const Expansion *context_expansion(Context *context)
{
    if (!context->expansion)
        context->expansion = expansion_new(context->original, &context->options->compile);
    return context->expansion;
}

/* How often a flaky failure must stay away before it counts as gone; 1 for a steady one. */
static guint repeats_of(const Context *context)
{
    const Reduction *result = context->result;
    /* A little below the measured rate, which rests on few attempts. */
    double rate = 0.8 * result->failures / result->attempts;

    if (result->failures == result->attempts)
        return 1;
    return (guint)MIN(ceil(log(MISS_RATE) / log(1 - rate)), REPEAT_LIMIT);
}

/* A crash that comes from corrupted memory has several stacks: cicc 13.2 has shown three on one
 * input. Those seen on an input that also gives the wanted stack are the same failure. */
static bool wants_another_stack(Hearing *hearing, const Outcome *outcome)
{
    Context *context = hearing->context;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);

    if (hearing->verdict == VERDICT_OTHER && words_contain(context->other_stacks, outcome->stack))
        hearing->verdict = VERDICT_SAME;
    if (hearing->verdict == VERDICT_SAME) {
        words_extend(context->other_stacks, hearing->stacks);
        return false;
    }
    if (!hearing->stacks)
        hearing->stacks = words_new();

    bool is_steady =
        words_contain(hearing->stacks, outcome->stack) && hearing->stacks->len >= hearing->least;
    words_add(hearing->stacks, outcome->stack);
    return !is_steady && hearing->stacks->len < MAX(STACK_ATTEMPTS, hearing->least);
}

static bool wants_another_compile(Hearing *hearing, const Outcome *outcome)
{
    const Outcome *failure = hearing->context->result->failure;
    guint repeats = repeats_of(hearing->context);

    hearing->verdict = outcome_verdict(failure, outcome);
    if (hearing->verdict == VERDICT_UNKNOWN)
        return ++hearing->unknowns < 2;
    if (hearing->verdict == VERDICT_GONE)
        return ++hearing->misses < (repeats > 1 ? MAX(repeats, 3 * hearing->least) : 1);
    return outcome->stack && outcome_verdict_across_toolkits(failure, outcome) == VERDICT_SAME &&
           wants_another_stack(hearing, outcome);
}

bool hearing_goes_on(Hearing *hearing, const Outcome *outcome)
{
    bool goes_on = wants_another_compile(hearing, outcome) && !interrupt_pending();

    if (!goes_on)
        g_clear_pointer(&hearing->stacks, g_ptr_array_unref);
    return goes_on;
}
