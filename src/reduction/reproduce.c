#include "reduction/reproduce.h"

#include "cuda/health.h"
#include "reduction/first_compile.h"
#include "reduction/places.h"
#include "reduction/shortcut.h"
#include "sys/files.h"
#include "sys/parallel.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

#include <glib/gstdio.h>

/* A flaky failure is looked for only while that is cheap, and measured once it is seen. */
#define SPARE_SECONDS 0.4
#define SPARE_ATTEMPTS 20
#define STEADY_AFTER 6
#define MEASURING_ATTEMPTS 30

/* cicc 12.0 to 13.5 write to this file only after their front end has found no error. */
static bool fails_behind_front_end(const Step *step)
{
    const char *path = step ? step_value(step, "--gen_device_file_name") : NULL;
    GStatBuf file;

    return path && step->stage == STAGE_CICC && g_stat(path, &file) == 0 && file.st_size > 0;
}

static bool compile_until_it_fails(Context *context, GError **error)
{
    Reduction *result = context->result;
    CompileOptions options = context->options->compile;
    double busy_before = compile_busy_seconds();

    options.jobs = context->options->jobs;
    do {
        g_clear_pointer(&context->original, compilation_free);
        context->original = compile(result->invocation, &options, error);
        if (!context->original || !interrupt_check(error))
            return false;
        result->attempts++;
    } while (!context->original->failed && !context->options->test_script &&
             (result->attempts < context->options->attempts ||
              (result->attempts < SPARE_ATTEMPTS && context_seconds(context) < SPARE_SECONDS)));
    context->compile_seconds = (compile_busy_seconds() - busy_before) / result->attempts;
    result->failure = outcome_copy(context->original->outcome);
    result->failures = context->original->failed != NULL;
    context->is_behind_front_end = fails_behind_front_end(context->original->failed);
    return true;
}

typedef struct {
    Context *context;
    Shortcut *shortcut;
    Words *texts;
    gint failures;
    GError *illness;
} Inquiry;

static void run_again(G_GNUC_UNUSED guint index, void *data)
{
    Inquiry *inquiry = data;
    const CompileOptions *options = &inquiry->context->options->compile;
    g_autoptr(Outcome) outcome =
        shortcut_run(inquiry->shortcut, inquiry->texts, options, options->limits, NULL);

    if (outcome->kind != OUTCOME_COMPILES)
        g_atomic_int_inc(&inquiry->failures);
}

static void check_health_or_run_again(guint index, void *data)
{
    Inquiry *inquiry = data;
    const Reduction *result = inquiry->context->result;

    if (index == 0)
        health_check(result->invocation, result->failure, &inquiry->context->options->compile,
                     &inquiry->illness);
    else
        run_again(index, data);
}

/* Whether the machine is at fault, and how often the failing step fails, side by side. */
static bool inquire(Context *context, guint least_repeats, GError **error)
{
    Reduction *result = context->result;
    const Step *failed = context->original->failed;
    OutcomeKind kind = result->failure->kind;
    g_autoptr(Shortcut) shortcut = shortcut_of_step(context->original->plan, failed);
    g_autoptr(Words) texts = words_new();
    Inquiry inquiry = {context, shortcut, texts};
    char *text = NULL;
    guint repeats = 0;

    if ((kind == OUTCOME_CRASH || kind == OUTCOME_ICE || result->attempts > 1) &&
        failed->stage >= STAGE_CUDAFE && failed->stage <= STAGE_PTXAS && failed->input &&
        g_file_get_contents(failed->input, &text, NULL, NULL)) {
        g_ptr_array_add(texts, text);
        repeats = (guint)CLAMP(SPARE_SECONDS / (result->failure->cpu_seconds + 0.01), least_repeats,
                               STEADY_AFTER);
    }
    parallel_for(1 + repeats, context->options->jobs, check_health_or_run_again, &inquiry);
    if (inquiry.illness) {
        g_propagate_error(error, inquiry.illness);
        return false;
    }
    if (repeats && (result->attempts > 1 || (guint)inquiry.failures < repeats)) {
        parallel_for(MEASURING_ATTEMPTS, context->options->jobs, run_again, &inquiry);
        repeats += MEASURING_ATTEMPTS;
    }
    result->attempts += repeats;
    result->failures += inquiry.failures;
    return interrupt_check(error);
}

static bool check_match(const Context *context, GError **error)
{
    const GRegex *match = context->options->compile.match;
    const Outcome *failure = context->result->failure;

    if (!match || g_regex_match(match, failure->log, 0, NULL) ||
        g_regex_match(match, failure->message, 0, NULL))
        return true;
    return error_set(error, ERROR_INPUT, "no message matches --match; the compile ends with: %s",
                     failure->message);
}

bool reproduce(Context *context, GError **error)
{
    Reduction *result = context->result;

    progress_update("compiling");
    if (first_compile_recall(context)) {
        places_find_user_files(context);
        return true;
    }
    if (!compile_until_it_fails(context, error))
        return false;
    places_find_user_files(context);
    if (context->options->test_script && !context->original->failed) {
        outcome_free(result->failure);
        result->failure = outcome_new(OUTCOME_REJECT, "the test script finds it interesting");
        result->failure->stage = STAGE_HOST;
        result->failures = result->attempts;
    }
    if (context->options->test_script || !context->original->failed)
        return true;
    if (!inquire(context, result->attempts > 1, error))
        return false;
    if (result->failure->kind == OUTCOME_UNKNOWN)
        return error_set(error, ERROR_MACHINE, "the result of %s is unknown: %s",
                         stage_name(result->failure->stage), result->failure->message);
    if (!check_match(context, error))
        return false;
    first_compile_store(context);
    return true;
}

bool reproduce_finds_flakiness(Context *context)
{
    const Reduction *result = context->result;

    return result->attempts < STEADY_AFTER && inquire(context, STEADY_AFTER / 2, NULL) &&
           result->failures < result->attempts;
}
