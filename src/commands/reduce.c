/* The main command: its options, and the exit code that a run earns. */
#include "commands/command.h"

#include "commands/options.h"
#include "intake/intake.h"
#include "reduction/phases.h"
#include "report/formats.h"
#include "run/folder_choice.h"
#include "run/run.h"
#include "sys/files.h"
#include "sys/machine.h"
#include "sys/progress.h"
#include "sys/watchdog.h"
#include "triage/triage.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

typedef struct {
    char *out, *cuda, *build_folder, *log, *match, *control, *test;
    char **toolkits, **fetch;
    int jobs, memory_mb, attempts;
    double time_limit, timeout;
    gboolean reduce_only, resume, anonymize, stats, nvrtc, list_passes, version;
} Choices;

static void choices_clear(Choices *choices)
{
    g_free(choices->out);
    g_free(choices->cuda);
    g_free(choices->build_folder);
    g_free(choices->log);
    g_free(choices->match);
    g_free(choices->control);
    g_free(choices->test);
    g_strfreev(choices->toolkits);
    g_strfreev(choices->fetch);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

static const char summary[] =
    "Cuts a failing CUDA compile down to a small verified reproducer, finds the culprit\n"
    "lines and a workaround, and writes the bug report.\n\n"
    "  ptxbisect kernel.cu -arch=sm_90    a .cu or .ptx file, with the compiler's flags\n"
    "  ptxbisect -- nvcc -c kernel.cu     the failing nvcc or ptxas command, as it is\n"
    "  ptxbisect -p build [kernel.cu]     the command is in compile_commands.json\n"
    "  ptxbisect --log build.log          the command is in a make, ninja, pip or CI log\n\n"
    "Our options may stand anywhere before --. Any other flag goes to the compiler.";

static const char exit_codes[] =
    "Exit codes:\n"
    "  0  a verified reproducer is written    2  bad usage or input\n"
    "  1  nothing to reduce: it compiles      3  the machine is at fault";

static Arguments *parse(Choices *to, int argc, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME, list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE, seconds = G_OPTION_ARG_DOUBLE;
    const GOptionEntry entries[] = {
        {"build-dir", 'p', 0, text, &to->build_folder,
         "Take the command from DIR/compile_commands.json", "DIR"},
        {"log", 0, 0, text, &to->log, "Take the command from a build log (- reads stdin)", "FILE"},
        {"nvrtc", 0, 0, flag, &to->nvrtc, "Compile with NVRTC, as CuPy and Jitify do"},
        {"cuda", 0, 0, text, &to->cuda, "The toolkit (default: the command's, then PATH)", "DIR"},
        {"out", 0, 0, text, &to->out, "The run folder (default: NAME.ptxbisect)", "DIR"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &to->jobs,
         "Parallel compiles (default: by cores and memory)", "N"},
        {"resume", 0, 0, flag, &to->resume, "Go on from the run folder"},
        {"reduce-only", 0, 0, flag, &to->reduce_only, "Stop once the reproducers are verified"},
        {"time-limit", 0, 0, seconds, &to->time_limit,
         "Stop reducing after S seconds; keep the best", "S"},
        {"timeout", 0, 0, seconds, &to->timeout,
         "A hang is over S CPU seconds (default: " G_STRINGIFY(DEFAULT_TIMEOUT_SECONDS) ")", "S"},
        {"memory-limit", 0, 0, G_OPTION_ARG_INT, &to->memory_mb,
         "A runaway is over MB (default: half of what is free)", "MB"},
        {"attempts", 0, 0, G_OPTION_ARG_INT, &to->attempts,
         "Compile up to N times to catch a flaky failure", "N"},
        {"match", 0, 0, text, &to->match, "Chase this error or warning", "REGEX"},
        {"control", 0, 0, text, &to->control, "Every candidate must also pass this", "COMMAND"},
        {"test", 0, 0, text, &to->test, "Your own test: exit 0 keeps the candidate", "SCRIPT"},
        {"toolkits", 0, 0, list, &to->toolkits, "Also compare this toolkit, or a folder of them",
         "DIR"},
        {"fetch-toolkits", 0, 0, list, &to->fetch,
         "Get these from conda-forge to compare: 12.6,13.0", "LIST"},
        {"anonymize", 0, 0, flag, &to->anonymize,
         "No names, strings or paths in what is to be attached"},
        {"stats", 0, 0, flag, &to->stats, "Print the time and yield of each pass"},
        {"list-passes", 0, 0, flag, &to->list_passes,
         "Print the phases of a reduction, and its passes"},
        {"version", 0, 0, flag, &to->version, "Print the versions of ptxbisect and libclang"},
        {NULL},
    };
    g_autofree char *others = command_summaries();
    g_autofree char *details = g_strconcat(others, "\n\n", exit_codes, NULL);
    Help help = {"ptxbisect", "FILE [COMPILER FLAGS] | -- COMMAND...", summary, details};

    return options_parse(&help, entries, argc, argv, error);
}

static int print_version(GError **error)
{
    g_autofree char *program = path_of_program("ptxbisect-clang");
    g_autoptr(Words) argv = words_of(program, "version", NULL);
    g_autoptr(Process) process = process_ask(argv, NULL);

    puts("ptxbisect " PTXBISECT_VERSION);
    if (!process_succeeded(process))
        return error_set(error, ERROR_MACHINE, "%s does not run: %s", program,
                         g_strchomp(process->log));
    printf("libclang: %s", process->log);
    return EXIT_YES;
}

static int print_passes(void)
{
    g_autofree char *text = phases_describe();

    fputs(text, stdout);
    return EXIT_YES;
}

static GRegex *compile_match(const char *pattern, GError **error)
{
    g_autoptr(GError) cause = NULL;
    GRegex *match = g_regex_new(pattern, G_REGEX_RAW, 0, &cause);

    if (!match)
        error_set(error, ERROR_INPUT, "--match: %s", cause->message);
    return match;
}

/* It will run in other folders than this one. */
static Words *split_control(const char *command, GError **error)
{
    g_autoptr(GError) cause = NULL;
    g_auto(GStrv) words = NULL;

    if (!g_shell_parse_argv(command, NULL, &words, &cause)) {
        error_set(error, ERROR_INPUT, "--control: %s", cause->message);
        return NULL;
    }
    if (strchr(words[0], '/') && !strchr(words[0], '=')) {
        g_autofree char *given = words[0];

        words[0] = path_absolute(given, NULL);
    }
    return words_from_strv(words);
}

static char *find_test(const char *script, GError **error)
{
    if (g_file_test(script, G_FILE_TEST_IS_REGULAR) && access(script, X_OK) == 0)
        return path_absolute(script, NULL);
    error_set(error, ERROR_INPUT, "--test: %s is not an executable file", script);
    return NULL;
}

/* Now, rather than after an hour of reducing. */
static bool check_toolkits(const Choices *choices, GError **error)
{
    g_autoptr(Words) versions = options_split_lists(choices->fetch);

    for (char **folder = choices->toolkits; folder && *folder; folder++)
        if (!g_file_test(*folder, G_FILE_TEST_IS_DIR))
            return error_set(error, ERROR_INPUT, "--toolkits: there is no folder %s", *folder);
    return toolkit_versions_check(versions, error);
}

static void name_the_others(const GPtrArray *invocations)
{
    for (guint i = 1; i < invocations->len; i++) {
        const Invocation *other = invocations->pdata[i];
        g_autofree char *inputs = words_quote(other->inputs);

        progress_note("also failing, and left for another run: %s", inputs);
    }
}

static int run(const Choices *choices, const Invocation *invocation, ReductionOptions reduction,
               GError **error)
{
    g_autofree char *folder =
        choices->out ? g_strdup(choices->out) : run_folder_default(invocation);
    g_autoptr(Words) places = words_from_strv(choices->toolkits);
    g_autoptr(Words) versions = options_split_lists(choices->fetch);
    RunOptions options = {
        folder,          PTXBISECT_VERSION,    reduction,         places, versions,
        choices->resume, choices->reduce_only, choices->anonymize};
    g_autoptr(Report) report = run_reduction(invocation, &options, error);

    if (!report || !json_at(report->json, "repro"))
        return EXIT_NO;
    if (choices->stats)
        report_print_stats(report);
    if (!json_is_true(json_at(report->json, "repro.verified")) && !interrupt_pending())
        return error_set(error, ERROR_MACHINE,
                         "the reproducer in %s could not be verified with the plain compiler",
                         folder);
    return EXIT_YES;
}

static int take_and_run(const Choices *choices, const Arguments *arguments,
                        ReductionOptions reduction, GError **error)
{
    IntakeRequest request = {arguments->rest,
                             arguments->command,
                             choices->build_folder,
                             choices->log,
                             choices->cuda,
                             choices->nvrtc,
                             {reduction.criteria.limits, reduction.criteria.match},
                             reduction.jobs};
    g_autoptr(Intake) taken = intake(&request, error);

    if (!taken)
        return EXIT_INPUT;
    if (!taken->invocations->len) {
        progress_clear();
        puts("nothing to reduce: all of those commands compile");
        return EXIT_NO;
    }
    name_the_others(taken->invocations);
    return run(choices, taken->invocations->pdata[0], reduction, error);
}

int command_reduce(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices = {0};
    g_autoptr(Arguments) arguments = parse(&choices, argc, argv, error);
    g_autoptr(GRegex) match = NULL;
    g_autoptr(Words) control = NULL;
    g_autofree char *test = NULL;

    if (!arguments)
        return EXIT_INPUT;
    if (choices.version)
        return print_version(error);
    if (choices.list_passes)
        return print_passes();
    if (choices.match)
        match = compile_match(choices.match, error);
    if (choices.control && !*error)
        control = split_control(choices.control, error);
    if (choices.test && !*error)
        test = find_test(choices.test, error);
    if (*error || !check_toolkits(&choices, error))
        return EXIT_INPUT;

    Limits limits = limits_or_defaults((Limits){choices.timeout, choices.memory_mb});
    ReductionOptions reduction = {machine_jobs(choices.jobs),
                                  choices.time_limit,
                                  {limits, match, control, test},
                                  .attempts = choices.attempts,
                                  .skips_needed = choices.reduce_only};
    return take_and_run(&choices, arguments, reduction, error);
}
