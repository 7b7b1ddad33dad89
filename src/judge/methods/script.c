/* --test, in C-Vise's convention: the script gets no arguments, finds each input under its own name
 * in the working folder, and exits with 0 while the failure is there. */
#include "judge/method.h"

#include "sys/files.h"

#include <signal.h>

static bool suits(const Criteria *criteria)
{
    return criteria->test_script != NULL;
}

static ProgramCopy *lay_out(const Failure *failure, const Program *program, GError **error)
{
    g_autoptr(Words) names = words_new();

    if (program->root)
        return program_lay_out(program, error);
    for (guint i = 0; i < program->paths->len; i++)
        g_ptr_array_add(
            names, g_path_get_basename(
                       words_at(i < failure->inputs->len ? failure->inputs : program->paths, i)));

    g_autoptr(Program) renamed = program_new(program->invocation, names, program->texts);
    return program_lay_out(renamed, error);
}

/* A script that a limit or a signal from outside has ended has given no answer. */
static Outcome *outcome_of_script(const Failure *failure, const Process *process)
{
    switch (process->ending) {
    case ENDED_BY_EXIT:
        return process->status == 0 ? outcome_copy(failure->outcome)
                                    : outcome_new(OUTCOME_COMPILES, "the test script refuses it");
    case ENDED_OVER_TIME:
        return outcome_new(OUTCOME_HANG, "the test script does not finish within the time limit");
    case ENDED_OVER_MEMORY:
    case ENDED_OVER_OUTPUT:
        return outcome_new(OUTCOME_MEMORY, "the test script passes the limit on memory or output");
    case ENDED_UNSTARTED:
        return outcome_new(OUTCOME_UNKNOWN, process->log);
    case ENDED_BY_SIGNAL:
        /* It may have replaced itself with a program that crashes. */
        if (process->status != SIGKILL && process->status != SIGTERM)
            return outcome_new(OUTCOME_COMPILES, "the test script dies");
        /* fall through */
    default:
        return outcome_new(OUTCOME_UNKNOWN, "the test script was killed");
    }
}

static Outcome *run(const Failure *failure, const Program *program, const CompileOptions *options)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(ProgramCopy) copy = lay_out(failure, program, &error);

    if (!copy)
        return outcome_new(OUTCOME_UNKNOWN, error->message);

    g_autofree char *input =
        path_absolute(words_at(copy->invocation->inputs, 0), copy->invocation->directory);
    g_autofree char *folder = g_path_get_dirname(input);
    g_autoptr(Words) argv = words_of(failure->criteria.test_script, NULL);
    g_autoptr(Words) environment = words_new();
    words_addf(environment, "TMPDIR=%s", copy->scratch->path);
    gate_enter(options->gate);

    g_autoptr(Process) process = process_run(&(Command){
        argv, folder, environment, .limits = options->limits, .cancel = options->cancel});
    gate_leave(options->gate);
    compile_count_one();

    /* What it does is unknown, so it counts as a compile of the original. */
    Outcome *outcome = outcome_of_script(failure, process);
    outcome->tokens = failure->outcome->tokens;
    return outcome;
}

const Method script_method = {suits, run, "your test script accepts the input", STAGE_TEST};
