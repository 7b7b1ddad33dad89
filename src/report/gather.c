/* The part of a report that the reduction itself gives. */
#include "report/gather.h"

#include "sys/files.h"

#include <string.h>
#include <sys/resource.h>

#define QUOTED_LINE_BYTES 200

static const char *const tool_names[] = {
    [TOOL_NVCC] = "nvcc", [TOOL_PTXAS] = "ptxas", [TOOL_NVRTC] = "nvrtc"};

json_t *place_facts(const Place *place, const Invocation *invocation)
{
    if (!place)
        return json_object();
    return json_pack("{s:o, s:i}", "file",
                     json_text(path_relative(place->path, invocation->directory)), "line",
                     place->line);
}

/* Blank lines and the opening comment do not count. */
static guint lines_of_code(const char *text)
{
    guint lines = 0;

    while (*text) {
        text += strspn(text, " \t\r\n");
        lines += *text && strncmp(text, "//", 2) != 0;
        text += strcspn(text, "\n");
    }
    return lines;
}

static json_t *failure_facts(const Outcome *outcome, const Invocation *invocation)
{
    const char *version = invocation->toolkit->version;
    g_autofree char *headline = outcome_headline(outcome, version);
    json_t *failure = json_object();

    fact_set_text(failure, "kind", outcome_kind_name(outcome->kind));
    fact_set_text(failure, "stage", stage_name(outcome->stage));
    fact_set_text(failure, "signature", outcome->signature ? outcome->signature : "");
    fact_set_text(failure, "toolkit", version);
    fact_set_text(failure, "architecture", outcome->architecture);
    fact_set_text(failure, "headline", headline);
    fact_set_text(failure, "message", outcome->message);
    fact_set_text(failure, "stack", outcome->stack);
    json_object_set_new(failure, "errors", json_words(outcome->errors));
    json_object_set_new(failure, "cpu_seconds", json_seconds(outcome->cpu_seconds));
    json_object_set_new(failure, "peak_mb", json_integer(outcome->peak_mb));
    return failure;
}

/* NVRTC takes an option and its value as one string. */
static Words *arguments_of(const Invocation *invocation)
{
    if (invocation->tool != TOOL_NVRTC)
        return invocation_flag_words(invocation, 0);

    Words *options = words_new();
    for (guint i = 0; i < invocation->flags->len; i++)
        g_ptr_array_add(options, words_join(((Flag *)invocation->flags->pdata[i])->words, "="));
    return options;
}

/* `folder` is empty or ends with a slash. */
static json_t *add_reproducer(Report *report, const Reproducer *reproducer, const char *folder)
{
    const Invocation *invocation = reproducer->invocation;
    g_autofree char *path = g_strconcat(folder, reproducer->name, NULL);
    g_autoptr(Words) args = arguments_of(invocation);
    g_autoptr(Words) others = words_new();
    guint lines = lines_of_code(reproducer->text);

    report_add_file(report, path, reproducer->text);
    for (guint i = 0; reproducer->other_names && i < reproducer->other_names->len; i++) {
        words_addf(others, "%s%s", folder, words_at(reproducer->other_names, i));
        report_add_file(report, words_at(others, i), words_at(reproducer->other_texts, i));
        lines += lines_of_code(words_at(reproducer->other_texts, i));
    }

    json_t *facts =
        json_pack("{s:o, s:o, s:s, s:o, s:o, s:i, s:i, s:b}", "file", json_text(path), "args",
                  json_words(args), "tool", tool_names[invocation->tool], "inputs",
                  json_words(invocation->inputs), "other_files", json_words(others), "tokens",
                  reproducer->tokens, "lines", lines, "verified", reproducer->verified);
    if (reproducer->cpu_seconds > 0)
        json_object_set_new(facts, reproducer->was_stopped ? "cpu_seconds_over" : "cpu_seconds",
                            json_seconds(reproducer->cpu_seconds));
    return facts;
}

static void set_reproducer(Report *report, const char *key, const Reproducer *reproducer)
{
    if (reproducer)
        json_object_set_new(report->facts, key, add_reproducer(report, reproducer, ""));
}

/* One that has grown past the user's files is of no use to anyone. A tiny input may grow by
 * formatting alone. */
static bool is_short(const Reproducer *reproducer, const Reduction *reduction)
{
    return reproducer && lines_of_code(reproducer->text) <=
                             MAX(reduction->original_lines, SHORT_REPRODUCER_LINES);
}

static json_t *add_side_failures(Report *report, const Reduction *reduction)
{
    json_t *list = json_array();

    for (guint i = 0; reduction->side_failures && i < reduction->side_failures->len; i++) {
        const SideFailure *side = reduction->side_failures->pdata[i];
        g_autofree char *folder = g_strdup_printf("other-failure-%u/", i + 1);

        json_array_append_new(list,
                              json_pack("{s:o, s:o}", "failure",
                                        failure_facts(side->outcome, reduction->invocation),
                                        "repro", add_reproducer(report, side->reproducer, folder)));
    }
    return list;
}

static char *quote_line(const char *text, guint line)
{
    const char *start = text ? skip_bom(text) : NULL;

    for (guint i = 1; start && i < line; i++) {
        start = strchr(start, '\n');
        start = start ? start + 1 : NULL;
    }
    if (!start)
        return NULL;
    start += strspn(start, " \t");
    return g_strchomp(g_strndup(start, MIN(strcspn(start, "\n"), QUOTED_LINE_BYTES)));
}

/* `texts` keeps the files that were read, by path. */
static json_t *quoted_places(const GPtrArray *places, const Invocation *invocation,
                             GHashTable *texts)
{
    json_t *list = json_array();

    for (guint i = 0; places && i < places->len; i++) {
        const Place *place = places->pdata[i];
        json_t *facts = place_facts(place, invocation);

        if (!g_hash_table_contains(texts, place->path))
            g_hash_table_insert(texts, place->path, file_read_text(place->path, NULL));

        g_autofree char *line = quote_line(g_hash_table_lookup(texts, place->path), place->line);
        fact_set_text(facts, "text", line);
        json_array_append_new(list, facts);
    }
    return list;
}

static json_t *culprit_facts(const Reduction *reduction)
{
    g_autoptr(GHashTable) texts = g_hash_table_new_full(g_str_hash, g_str_equal, NULL, g_free);
    json_t *list = quoted_places(reduction->culprits, reduction->invocation, texts);

    if (json_array_size(list))
        json_object_set_new(json_array_get(list, 0), "reached_from",
                            quoted_places(reduction->way, reduction->invocation, texts));
    return list;
}

static json_t *history_facts(const GArray *history)
{
    json_t *list = json_array();

    for (guint i = 0; history && i < history->len; i++) {
        const Sample *sample = &g_array_index(history, Sample, i);

        json_array_append_new(list,
                              json_pack("{s:o, s:i, s:i}", "seconds", json_seconds(sample->seconds),
                                        "compiles", sample->compiles, "tokens", sample->tokens));
    }
    return list;
}

static json_t *pass_facts(const GArray *passes)
{
    json_t *list = json_array();

    for (guint i = 0; passes && i < passes->len; i++) {
        const PassStats *pass = &g_array_index(passes, PassStats, i);

        json_array_append_new(list,
                              json_pack("{s:s, s:i, s:i, s:i, s:o}", "name", pass->name, "compiles",
                                        pass->compiles, "wins", pass->wins, "tokens_removed",
                                        pass->removed, "seconds", json_seconds(pass->seconds)));
    }
    return list;
}

static json_t *stats_facts(const Reduction *reduction, const ReductionOptions *options)
{
    guint tokens = reduction->repro ? reduction->repro->tokens : 0;

    return json_pack("{s:i, s:o, s:o, s:o, s:i, s:i, s:i, s:i}", "compiles", reduction->compiles,
                     "seconds", json_seconds(reduction->seconds), "compiler_seconds",
                     json_seconds(reduction->compiler_seconds), "libclang_seconds",
                     json_seconds(reduction->libclang_seconds), "jobs", options->jobs,
                     "original_lines", reduction->original_lines, "original_tokens",
                     MAX(reduction->original_tokens, tokens), "tokens", tokens);
}

json_t *option_facts(const ReductionOptions *options)
{
    const CompileOptions *compile = &options->compile;
    json_t *facts = json_pack("{s:f, s:i}", "timeout", compile->limits.cpu_seconds, "memory_limit",
                              compile->limits.memory_mb);

    if (compile->match)
        fact_set_text(facts, "match", g_regex_get_pattern(compile->match));
    if (options->control)
        json_object_set_new(facts, "control", json_words(options->control));
    fact_set_text(facts, "test", options->test_script);
    return facts;
}

static json_t *command_facts(const Invocation *invocation)
{
    const Toolkit *toolkit = invocation->toolkit;
    g_autoptr(Words) words = invocation_command(invocation);
    json_t *tools = json_object();

    fact_set_text(tools, "nvcc", toolkit->nvcc);
    fact_set_text(tools, "ptxas", toolkit->ptxas);
    fact_set_text(tools, "nvrtc", invocation->tool == TOOL_NVRTC ? toolkit->root : NULL);
    return json_pack("{s:o, s:o, s:o, s:o}", "directory", json_text(invocation->directory), "words",
                     json_words(words), "inputs", json_words(invocation->inputs), "tools", tools);
}

void report_add_workaround(Report *report, const Workaround *workaround,
                           const Invocation *invocation)
{
    json_t *facts = place_facts(workaround->place, invocation);
    guint patches = 0;

    FOR_EACH_FACT (earlier, report->facts, "workarounds")
        patches += fact(earlier, "patch") != NULL;
    fact_set_text(facts, "description", workaround->description);
    fact_set_text(facts, "kind", workaround->kind);
    if (workaround->patch) {
        g_autofree char *name = g_strdup_printf("workaround-%u.patch", patches + 1);

        report_add_file(report, name, workaround->patch);
        fact_set_text(facts, "patch", name);
        fact_set_text(facts, "patch_directory", workaround->patch_directory);
    }
    if (workaround->args)
        json_object_set_new(facts, "args", json_words(workaround->args));
    json_object_set_new(facts, "changes_results", json_boolean(workaround->changes_results));
    json_array_append_new(fact(report->facts, "workarounds"), facts);
}

void report_add_peak_memory(Report *report)
{
    json_t *stats = fact(report->facts, "stats");
    struct rusage own, children;

    getrusage(RUSAGE_SELF, &own);
    getrusage(RUSAGE_CHILDREN, &children);
    json_object_set_new(stats, "peak_mb", json_integer(own.ru_maxrss / 1024));
    json_object_set_new(stats, "child_peak_mb", json_integer(children.ru_maxrss / 1024));
}

/* At a checkpoint other threads are still at work, and the search waits for us. */
static void add_final_parts(Report *report, const Reduction *reduction)
{
    json_t *stats = fact(report->facts, "stats");

    /* The search starts from the user's code and what that needs of its libraries. */
    for (guint i = 0; i < reduction->history->len; i++) {
        guint tokens = g_array_index(reduction->history, Sample, i).tokens;

        if (tokens > fact_count(stats, "original_tokens"))
            json_object_set_new(stats, "original_tokens", json_integer(tokens));
    }
    report_add_peak_memory(report);
    json_object_set_new(stats, "history", history_facts(reduction->history));
    json_object_set_new(stats, "passes", pass_facts(reduction->pass_stats));
}

Report *report_of_reduction(const Reduction *reduction, const ReductionOptions *options,
                            bool finished)
{
    json_t *failure = failure_facts(reduction->failure, reduction->invocation);
    Report *report = report_new();
    json_t *facts = report->facts;

    fact_set_text(facts, "state", "reducing");
    json_object_set_new(facts, "reduced", json_boolean(finished && !reduction->stopped_early));
    json_object_set_new(failure, "attempts", json_integer(reduction->attempts));
    json_object_set_new(failure, "failures", json_integer(reduction->failures));
    json_object_set_new(facts, "failure", failure);
    set_reproducer(report, "repro", reduction->repro);
    set_reproducer(report, "ptx", reduction->ptx);
    if (is_short(reduction->short_repro, reduction))
        set_reproducer(report, "short", reduction->short_repro);
    json_object_set_new(facts, "culprits", culprit_facts(reduction));
    json_object_set_new(facts, "findings", json_array());
    json_object_set_new(facts, "workarounds", json_array());
    json_object_set_new(facts, "toolkits", json_array());
    json_object_set_new(facts, "other_failures", add_side_failures(report, reduction));
    json_object_set_new(facts, "command", command_facts(reduction->invocation));
    json_object_set_new(facts, "options", option_facts(options));
    json_object_set_new(facts, "stats", stats_facts(reduction, options));
    if (finished)
        add_final_parts(report, reduction);
    return report;
}
