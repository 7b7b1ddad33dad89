#include "report/replay.h"

#include "cuda/nvrtc.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "triage/triage.h"

/* A bug that corrupts memory faults in one of several places, as one of cicc 13.2 does. */
#define STACK_TRIES 6

static Outcome *reported_failure(const json_t *failure)
{
    g_autoptr(Outcome) outcome = outcome_new(OUTCOME_UNKNOWN, fact_text(failure, "signature"));

    if (!outcome_kind_from_name(fact_text(failure, "kind"), &outcome->kind) ||
        !stage_from_name(fact_text(failure, "stage"), &outcome->stage))
        return NULL;
    outcome->stack = g_strdup(fact_text(failure, "stack"));
    g_ptr_array_unref(outcome->errors);
    outcome->errors = fact_words(failure, "errors");
    return g_steal_pointer(&outcome);
}

static bool write_files(const Report *report, const json_t *entry, const Scratch *scratch,
                        bool for_test, GError **error)
{
    g_autoptr(Words) names = entry_files(entry);

    for (guint i = 0; i < names->len; i++) {
        g_autofree char *name =
            for_test ? report_name_for_test(report, i) : g_strdup(words_at(names, i));
        g_autofree char *path = scratch_file(scratch, name);

        if (!file_write_scratch(path, report_file(report, words_at(names, i)), error))
            return false;
    }
    return true;
}

/* With the report's flags alone: none from NVCC_APPEND_FLAGS. */
static Invocation *invocation_of(const json_t *entry, const Toolkit *toolkit,
                                 const Scratch *scratch, GError **error)
{
    g_autofree char *subfolder = g_path_get_dirname(fact_text(entry, "file"));
    g_autofree char *directory = scratch_file(scratch, subfolder);
    g_autoptr(Words) command = entry_command(entry);

    g_ptr_array_remove_index(command, 0);
    if (fact_is(entry, "tool", "nvrtc"))
        return invocation_for_nvrtc(command, directory, toolkit->root, error);

    const char *program = fact_is(entry, "tool", "ptxas") ? toolkit->ptxas : toolkit->nvcc;
    if (!program) {
        error_set(error, ERROR_MACHINE, "%s has no nvcc; name a whole toolkit with --cuda",
                  toolkit->root);
        return NULL;
    }
    g_ptr_array_insert(command, 0, g_strdup(program));

    g_autoptr(Invocation) base = invocation_from_command(command, directory, NULL, error);
    g_autoptr(Words) args = fact_words(entry, "args");
    return base ? invocation_with_flags(base, args) : NULL;
}

/* The limit is part of a runaway. Any other failure may come from a larger machine than this. */
static Limits limits_of(const json_t *facts)
{
    Limits limits = {fact_number(facts, "options.timeout")};

    if (fact_is(facts, "failure.kind", "memory"))
        limits.memory_mb = MIN(fact_count(facts, "options.memory_limit"), machine_memory_mb());
    return limits_or_defaults(limits);
}

Toolkit *report_toolkit(const Report *report, const char *cuda_root, GError **error)
{
    const char *recorded = report_tool_path(report);

    if (recorded && !g_file_test(recorded, G_FILE_TEST_EXISTS))
        recorded = NULL;
    if (fact_is(report->facts, "repro.tool", "nvrtc"))
        return nvrtc_toolkit(cuda_root ? cuda_root : recorded, error);
    if (cuda_root)
        return toolkit_open(cuda_root, error);
    return recorded ? toolkit_of_program(recorded, error) : toolkit_find(error);
}

guint report_tries(const Report *report)
{
    return tries_to_rule_out(fact_count(report->facts, "failure.failures"),
                             fact_count(report->facts, "failure.attempts"));
}

static Replay *try_often(const Report *report, const Invocation *invocation,
                         const CompileOptions *options, const Outcome *wanted, GError **error)
{
    bool same_build = fact_is(report->facts, "failure.toolkit", invocation->toolkit->version);
    g_autoptr(Replay) replay = g_new0(Replay, 1);

    replay->invocation = invocation_copy(invocation);
    for (guint tries = 1;; tries++) {
        g_clear_pointer(&replay->outcome, outcome_free);
        replay->outcome = compile_outcome(invocation, options, error);
        if (!replay->outcome)
            return NULL;

        Verdict but_for_stack = outcome_verdict_across_toolkits(wanted, replay->outcome);
        replay->verdict = same_build ? outcome_verdict(wanted, replay->outcome) : but_for_stack;
        replay->other_stack = replay->verdict != but_for_stack;
        if (replay->other_stack ? tries >= STACK_TRIES
                                : replay->verdict != VERDICT_GONE || tries >= report_tries(report))
            return g_steal_pointer(&replay);
    }
}

static Replay *try_test(const Report *report, const Invocation *invocation, Limits limits,
                        GError **error)
{
    const char *script = fact_text(report->facts, "options.test");
    g_autoptr(Scratch) scratch = scratch_new(error);

    if (!scratch || !write_files(report, fact(report->facts, "repro"), scratch, true, error))
        return NULL;
    if (!g_path_is_absolute(script) || !g_file_test(script, G_FILE_TEST_IS_EXECUTABLE)) {
        error_set(error, ERROR_INPUT,
                  "only the test script %s can judge this reproducer, and it is not here", script);
        return NULL;
    }

    g_autoptr(Words) argv = words_of(script, NULL);
    g_autoptr(Process) process = process_run(&(Command){argv, scratch->path, .limits = limits});
    Replay *replay = g_new0(Replay, 1);
    replay->verdict = process_succeeded(process) ? VERDICT_SAME : VERDICT_GONE;
    replay->outcome = outcome_new(OUTCOME_UNKNOWN, "the test script decides");
    replay->invocation = invocation_copy(invocation);
    return replay;
}

Replay *report_replay(const Report *report, const char *key, const Toolkit *toolkit, GError **error)
{
    const json_t *entry = fact(report->facts, key);
    const char *pattern = fact_text(report->facts, "options.match");
    g_autoptr(GRegex) match = pattern ? g_regex_new(pattern, G_REGEX_RAW, 0, NULL) : NULL;
    g_autoptr(Outcome) wanted = reported_failure(fact(report->facts, "failure"));

    if (!wanted || (pattern && !match)) {
        error_set(error, ERROR_INPUT, "the report's failure or --match is not one that we know");
        return NULL;
    }

    g_autoptr(Scratch) scratch = scratch_new(error);
    if (!scratch || !write_files(report, entry, scratch, false, error))
        return NULL;

    g_autoptr(Invocation) invocation = invocation_of(entry, toolkit, scratch, error);
    CompileOptions options = {limits_of(report->facts), match};
    if (!invocation)
        return NULL;

    Replay *replay = fact_text(report->facts, "options.test")
                         ? try_test(report, invocation, options.limits, error)
                         : try_often(report, invocation, &options, wanted, error);
    if (replay)
        replay->scratch = g_steal_pointer(&scratch);
    return replay;
}

void replay_free(Replay *replay)
{
    g_clear_pointer(&replay->outcome, outcome_free);
    invocation_free(replay->invocation);
    g_clear_pointer(&replay->scratch, scratch_free);
    g_free(replay);
}
