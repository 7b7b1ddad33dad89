#include "reduction/context.h"

#include "sys/watchdog.h"

#include <math.h>

/* The share of failing candidates that a flaky failure may make us overlook. */
#define MISS_RATE 0.03
#define REPEAT_LIMIT 50

double context_seconds(const Context *context)
{
    return (double)(g_get_monotonic_time() - context->began) / G_USEC_PER_SEC;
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
}

void context_note_size(Context *context, guint tokens)
{
    Sample sample = {context_seconds(context), compile_count() - context->compiles_before, tokens};

    g_array_append_val(context->result->history, sample);
}

void context_keep(Context *context, Reproducer *repro)
{
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&context->lock);

    g_clear_pointer(&context->result->repro, reproducer_free);
    context->result->repro = repro;
    context_count(context);
    if (context->checkpoint)
        context->checkpoint(context->result, context->checkpoint_data);
}

guint context_repeats(const Context *context)
{
    const Reduction *result = context->result;
    /* A little below the measured rate, which rests on few attempts. */
    double rate = 0.8 * result->failures / result->attempts;

    if (result->failures == result->attempts)
        return 1;
    return (guint)MIN(ceil(log(MISS_RATE) / log(1 - rate)), REPEAT_LIMIT);
}
