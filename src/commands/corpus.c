/* `ptxbisect corpus`: its options, and the exit code that a night earns. */
#include "commands/command.h"
#include "commands/options.h"
#include "cuda/flag_table.h"
#include "nightly/formats.h"
#include "sys/machine.h"
#include "sys/text.h"

#include <stdio.h>

#define DEFAULT_REDUCE_SECONDS 3600
#define SHARD_LIMIT 100000

typedef struct {
    char *build_folder, *manifest, *out, *cuda, *shard, *format;
    char **toolkits, **merge;
    int jobs, memory_mb;
    double time_limit, timeout;
    gboolean all_toolkits, no_checks, no_reduce, reduce_only, anonymize, recompile, resume;
} Choices;

static void choices_clear(Choices *choices)
{
    g_free(choices->build_folder);
    g_free(choices->manifest);
    g_free(choices->out);
    g_free(choices->cuda);
    g_free(choices->shard);
    g_free(choices->format);
    g_strfreev(choices->toolkits);
    g_strfreev(choices->merge);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Choices, choices_clear)

static const Help help = {
    "ptxbisect corpus",
    "DIR [COMPILER FLAGS] | -p BUILD_DIR",
    "Compiles and checks every .cu and .ptx file, groups the failures, reduces one of each\n"
    "new group, and says what has changed since the last run.",
    "Exit codes:\n"
    "  0  nothing is new        2  bad usage or input\n"
    "  1  something is new      3  the machine is at fault",
};

static const char *const format_names[] = {"text", "json", "junit", "sarif", "markdown", NULL};
static char *(*const formats[])(const Night *night) = {night_text, night_json, night_junit,
                                                       night_sarif, night_markdown};

static Arguments *parse(Choices *to, int argc, char **argv, GError **error)
{
    const GOptionArg text = G_OPTION_ARG_FILENAME, list = G_OPTION_ARG_FILENAME_ARRAY;
    const GOptionArg flag = G_OPTION_ARG_NONE, seconds = G_OPTION_ARG_DOUBLE;
    const GOptionEntry entries[] = {
        {"build-dir", 'p', 0, text, &to->build_folder, "Take DIR/compile_commands.json", "DIR"},
        {"manifest", 0, 0, text, &to->manifest, "The manifest (default: DIR/corpus.json)", "FILE"},
        {"out", 0, 0, text, &to->out, "History and reports (default: NAME.ptxbisect)", "DIR"},
        {"format", 0, 0, text, &to->format, "Print text, json, junit, sarif or markdown", "F"},
        {"jobs", 'j', 0, G_OPTION_ARG_INT, &to->jobs,
         "Parallel compiles (default: by cores and memory)", "N"},
        {"cuda", 0, 0, text, &to->cuda, "Use this toolkit, whatever the manifest says", "DIR"},
        {"toolkits", 0, 0, list, &to->toolkits, "More toolkits: one, or a folder of them", "DIR"},
        {"all-toolkits", 0, 0, flag, &to->all_toolkits, "Compile every kernel with every toolkit"},
        {"timeout", 0, 0, seconds, &to->timeout, "A hang is over S CPU seconds", "S"},
        {"memory-limit", 0, 0, G_OPTION_ARG_INT, &to->memory_mb, "A runaway is over MB", "MB"},
        {"recompile", 0, 0, flag, &to->recompile, "Compile even what has not changed"},
        {"no-checks", 0, 0, flag, &to->no_checks, "Run no memory checks"},
        {"no-reduce", 0, 0, flag, &to->no_reduce, "Leave the reductions for another night"},
        {"time-limit", 0, 0, seconds, &to->time_limit,
         "For all reductions together (default: " G_STRINGIFY(DEFAULT_REDUCE_SECONDS) ")", "S"},
        {"reduce-only", 0, 0, flag, &to->reduce_only, "Stop each at its verified reproducers"},
        {"anonymize", 0, 0, flag, &to->anonymize, "No names, strings or paths in the bundles"},
        {"shard", 0, 0, text, &to->shard, "Only compile, and only part I of N", "I/N"},
        {"merge", 0, 0, list, &to->merge, "Report the shards whose results are in DIR", "DIR"},
        {"resume", 0, G_OPTION_FLAG_HIDDEN, flag, &to->resume, "A night always resumes"},
        {NULL},
    };

    return options_parse(&help, entries, argc, argv, error);
}

static bool parse_shard(const Choices *choices, NightOptions *options, GError **error)
{
    if (!choices->shard)
        return true;

    g_auto(GStrv) parts = g_strsplit(choices->shard, "/", 2);
    guint64 index, count;
    if (g_strv_length(parts) != 2 ||
        !g_ascii_string_to_unsigned(parts[1], 10, 1, SHARD_LIMIT, &count, NULL) ||
        !g_ascii_string_to_unsigned(parts[0], 10, 1, count, &index, NULL))
        return error_set(error, ERROR_INPUT, "--shard takes I/N, with I from 1 to N, not '%s'",
                         choices->shard);
    if (choices->merge || (choices->format && !g_str_equal(choices->format, "text")))
        return error_set(error, ERROR_INPUT,
                         "a shard only compiles; --merge and --format belong to the run after it");
    options->shard = index;
    options->shard_count = count;
    return true;
}

/* Takes the corpus out of the words that are not ours: the first, or else the last. */
static char *take_folder(Words *rest, GError **error)
{
    guint index = rest->len > 0 && words_at(rest, 0)[0] == '-' ? rest->len - 1 : 0;

    if (rest->len == 0 || words_at(rest, index)[0] == '-') {
        error_set(error, ERROR_INPUT, "name a folder of kernels, or a build with -p; see %s --help",
                  help.name);
        return NULL;
    }

    char *folder = g_strdup(words_at(rest, index));
    g_ptr_array_remove_index(rest, index);
    return folder;
}

/* A mistyped option would otherwise go to the compiler, and every kernel would be newly broken. */
static bool check_flags(const Words *flags, GError **error)
{
    g_autoptr(FlagList) list = flag_list_parse(TOOL_NVCC, flags, ".", error);
    g_autoptr(FlagList) for_ptxas = flag_list_parse(TOOL_PTXAS, flags, ".", NULL);

    if (list && list->inputs->len > 0 && (!for_ptxas || for_ptxas->inputs->len > 0))
        return error_set(error, ERROR_INPUT, "a run takes one corpus, so what is %s?",
                         words_at(list->inputs, 0));
    for (guint i = 0; list && i < flags->len; i++) {
        const char *flag = words_at(flags, i);
        const char *value;

        if (g_str_has_prefix(flag, "--") &&
            (i == 0 || !text_matches(words_at(flags, i - 1), "\\A-X|-options\\z")) &&
            !flag_table_find(TOOL_NVCC, flag, &value) && !flag_table_find(TOOL_PTXAS, flag, &value))
            return error_set(error, ERROR_INPUT,
                             "unknown option %s; if it is the compiler's, put it after --", flag);
    }
    return list != NULL;
}

static int exit_code(const Night *night, GError **error)
{
    if (!night->options->shard && night_has_news(night))
        return EXIT_NO;
    for (guint i = 0; i < night->cells->len; i++) {
        const Cell *cell = night->cells->pdata[i];

        if (cell->status == STATUS_UNKNOWN)
            return error_set(error, ERROR_MACHINE, "no answer for %s: %s", cell->kernel->name,
                             cell->reason);
    }
    if (night->counts[STATUS_SKIPPED] == night->cells->len && !night->options->shard)
        return error_set(error, ERROR_MACHINE, "every kernel was skipped: %s",
                         ((const Cell *)night->cells->pdata[0])->reason);
    return EXIT_YES;
}

static int run(const Choices *choices, const NightOptions *options, int format, GError **error)
{
    g_autoptr(Corpus) corpus =
        choices->build_folder
            ? corpus_of_build(options->name, choices->manifest, choices->cuda, error)
            : corpus_of_folder(options->name, choices->manifest, error);
    g_autoptr(Night) night = corpus ? night_run(corpus, options, error) : NULL;

    if (!night)
        return EXIT_INPUT;

    g_autofree char *text = options->shard ? shard_text(night) : formats[format](night);
    return command_print(text, error) ? exit_code(night, error) : EXIT_MACHINE;
}

int command_corpus(int argc, char **argv, GError **error)
{
    g_auto(Choices) choices = {0};
    g_autoptr(Arguments) arguments = parse(&choices, argc, argv, error);
    int format = arguments ? options_choose_format(choices.format, format_names, error) : -1;

    if (format < 0)
        return EXIT_INPUT;

    g_autofree char *name =
        choices.build_folder ? g_strdup(choices.build_folder) : take_folder(arguments->rest, error);
    g_autoptr(Words) places = words_from_strv(choices.toolkits);
    g_autoptr(Words) merge = words_from_strv(choices.merge);
    g_autoptr(Words) passed_on = words_new();
    double budget = choices.time_limit > 0 ? choices.time_limit : DEFAULT_REDUCE_SECONDS;
    NightOptions options = {
        .version = PTXBISECT_VERSION,
        .out = choices.out,
        .name = name,
        .cuda_root = choices.cuda,
        .toolkit_places = places,
        .flags = arguments->rest,
        .merge_folders = merge,
        .reduce_options = passed_on,
        .limits = {choices.timeout, choices.memory_mb},
        .jobs = machine_jobs(choices.jobs),
        .reduce_seconds = choices.no_reduce ? 0 : MIN(budget, G_MAXINT),
        .all_toolkits = choices.all_toolkits,
        .run_checks = !choices.no_checks,
        .recompile = choices.recompile,
        .anonymize = choices.anonymize,
    };

    if (!name || !check_flags(arguments->rest, error) || !parse_shard(&choices, &options, error))
        return EXIT_INPUT;
    words_extend(options.flags, arguments->command);
    if (choices.reduce_only)
        words_add(passed_on, "--reduce-only");
    return run(&choices, &options, format, error);
}
