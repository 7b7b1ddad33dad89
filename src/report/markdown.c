/* report.md, to paste into a bug form. What comes from the user or the compiler stands in code
 * spans and fences that are longer than any run of backticks in it, so it is never markup. */
#include "report/formats.h"

#include "report/wording.h"
#include "sys/text.h"

#include <string.h>

/* A GitHub issue holds 65,536 characters. */
#define PASTED_FILE_BYTES 16000

static char *backticks_around(const char *text, size_t least)
{
    size_t length = least;

    for (const char *at = strchr(text, '`'); at; at = strchr(at + strspn(at, "`"), '`'))
        length = MAX(length, strspn(at, "`") + 1);
    return g_strnfill(length, '`');
}

static void add_block(GString *page, const char *language, const char *text)
{
    g_autofree char *clean = g_strchomp(text_clean(text));
    g_autofree char *fence = backticks_around(clean, 3);

    g_string_append_printf(page, "%s%s\n%s\n%s\n\n", fence, language, clean, fence);
}

static void add_code(GString *page, const char *text)
{
    g_autofree char *line = g_strdelimit(g_strdup(text), "\n", ' ');
    g_autofree char *fence = backticks_around(line, 1);
    const char *space = strlen(fence) > 1 ? " " : "";

    g_string_append_printf(page, "%s%s%s%s%s", fence, space, line, space, fence);
}

/* An underscore within a word, as in sm_80, is no emphasis. */
static void add_prose(GString *page, const char *text)
{
    g_autofree char *escaped = text_replace(
        text, "([\\\\`*<>\\[\\]|&~$#@]|(?<![[:alnum:]])_|_(?![[:alnum:]]))", "\\\\\\1");

    g_string_append(page, g_strdelimit(escaped, "\n", ' '));
}

static void add_item(GString *page, const char *label, const char *text,
                     void (*add)(GString *, const char *))
{
    if (!text || !*text)
        return;
    g_string_append_printf(page, "- %s%s", label ? label : "", label ? ": " : "");
    add(page, text);
    g_string_append_c(page, '\n');
}

static void add_reproducer(GString *page, const Report *report, const char *key, const char *lead)
{
    const json_t *entry = fact(report->facts, key);

    if (!entry)
        return;

    g_autoptr(Words) files = entry_files(entry);
    g_autoptr(Words) command = entry_command(entry);
    g_autofree char *line = words_quote(command);
    g_string_append(page, lead);
    for (guint i = 0; i < files->len; i++) {
        const char *name = words_at(files, i), *text = report_file(report, name);
        bool fits = strlen(text) <= PASTED_FILE_BYTES;

        add_code(page, name);
        g_string_append(page, fits ? ":\n\n" : " is too long to paste; it is in the bundle.\n\n");
        if (fits)
            add_block(page, g_str_has_suffix(name, ".ptx") ? "ptx" : "cuda", text);
    }
    g_string_append(page, fact_is(entry, "tool", "nvrtc")
                              ? "With NVRTC, as `repro.sh` calls it:\n\n"
                              : "Command:\n\n");
    add_block(page, "sh", line);
    if (fact(entry, "paths_dropped"))
        g_string_append(page, "Flags that named paths on the reporter's machine, such as that of "
                              "the host compiler or a library, are left out.\n\n");
}

static void add_failure(GString *page, const Report *report)
{
    const json_t *failure = fact(report->facts, "failure");
    g_autofree char *frequency = phrase_frequency(report);
    g_autofree char *slowness = phrase_slowness(report);
    g_autoptr(Words) caveats = phrase_caveats(report);

    g_string_append_printf(page, "## Expected\n\n%s\n\n## Actual\n\n",
                           fact_is(failure, "kind", "reject")
                               ? "It compiles, without this message."
                               : "It compiles, or is rejected with an ordinary diagnostic.");
    add_block(page, "text", fact_text(failure, "headline"));
    add_item(page, "Stage", fact_text(failure, "stage"), add_prose);
    add_item(page, "Architecture", fact_text(failure, "architecture"), add_prose);
    add_item(page, "Kind", fact_text(failure, "kind"), add_prose);
    add_item(page, "Signature", fact_text(failure, "signature"), add_code);
    add_item(page, "Stack, as offsets in the program", fact_text(failure, "stack"), add_code);
    add_item(page, "How often it fails", frequency, add_prose);
    add_item(page, "The reproducer takes", slowness, add_prose);
    for (guint i = 0; i < caveats->len; i++)
        add_item(page, "Note", words_at(caveats, i), add_prose);
    g_string_append_c(page, '\n');
}

/* First, since the reader should think twice before filing it. */
static void add_doubts(GString *page, const json_t *facts)
{
    if (fact(facts, "rejection")) {
        g_string_append(page, "**This is an ordinary rejection, not a compiler bug.**\n\n");
        add_item(page, "Kind", fact_text(facts, "rejection.kind"), add_prose);
        add_item(page, "Meaning", fact_text(facts, "rejection.meaning"), add_prose);
        add_item(page, "Cure", fact_text(facts, "rejection.cure"), add_prose);
        g_string_append_c(page, '\n');
    }
    FOR_EACH_FACT (finding, facts, "findings") {
        const char *message = fact_text(finding, "message");

        if (!json_is_true(fact(finding, "on_culprit_path")))
            continue;
        g_string_append(page, "**A memory fault lies on the culprit's path:** ");
        add_code(page, message ? message : fact_text(finding, "id"));
        g_string_append(page, "\n\n");
    }
}

static void add_row(GString *page, const char *const *cells, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        g_string_append(page, "| ");
        add_prose(page, cells[i] ? cells[i] : "");
        g_string_append_c(page, ' ');
    }
    g_string_append(page, "|\n");
}

static void add_trials(GString *page, const json_t *facts, const char *path, const char *title)
{
    if (!json_array_size(fact(facts, path)))
        return;
    g_string_append_printf(page, "| %s | Reproducer |\n| --- | --- |\n", title);
    FOR_EACH_FACT (trial, facts, path)
        add_row(page,
                (const char *[]){fact_text(trial, "setting"),
                                 phrase_result(fact_text(trial, "result"))},
                2);
    g_string_append_c(page, '\n');
}

static void add_matrices(GString *page, const json_t *facts)
{
    if (!fact(facts, "flags"))
        return;
    g_string_append(page, "## Where it fails\n\n");
    add_item(page, "Needs", fact_text(facts, "flags.summary"), add_prose);
    add_item(page, "Toolkits", fact_text(facts, "versions.summary"), add_prose);
    g_string_append(page,
                    "\n| Toolkit | Reproducer | Original | Remark |\n| --- | --- | --- | --- |\n");
    FOR_EACH_FACT (trial, facts, "toolkits")
        add_row(page,
                (const char *[]){
                    fact_text(trial, "version"), phrase_result(fact_text(trial, "repro_result")),
                    phrase_result(fact_text(trial, "result")), fact_text(trial, "detail")},
                4);
    g_string_append_c(page, '\n');
    add_trials(page, facts, "flags.architectures", "Architecture");
    add_trials(page, facts, "flags.levels", "Optimisation");
}

static void add_workarounds(GString *page, const json_t *facts)
{
    if (!fact(facts, "flags"))
        return;
    g_string_append(page, "## Workaround\n\n");
    if (!json_array_size(fact(facts, "workarounds"))) {
        g_string_append(page, "None was found.\n\n");
        return;
    }
    g_string_append(page,
                    "With any one of these the original compiles. Nobody ran the result.\n\n");
    FOR_EACH_FACT (workaround, facts, "workarounds") {
        g_autofree char *text = phrase_workaround(workaround);

        add_item(page, NULL, text, add_prose);
    }
    g_string_append_c(page, '\n');
}

static void add_environment(GString *page, const Report *report)
{
    g_autoptr(Words) rows = phrase_environment(report);

    g_string_append(page, "## Environment\n\n");
    for (guint i = 0; i < rows->len; i += 2)
        add_item(page, words_at(rows, i), words_at(rows, i + 1), add_prose);
}

char *report_markdown(const Report *report)
{
    const json_t *facts = report->facts;
    g_autofree char *reduction = phrase_reduction(report);
    GString *page = g_string_new("# ");

    add_prose(page, fact_text(facts, "failure.headline"));
    g_string_append(page, "\n\n");
    add_doubts(page, facts);
    add_reproducer(page, report, "repro", "## Reproducer\n\n");
    add_failure(page, report);
    add_matrices(page, facts);
    add_workarounds(page, facts);
    add_reproducer(page, report, "ptx", "## With ptxas alone\n\n");
    add_reproducer(page, report, "short", "## With the library's headers\n\n");
    add_environment(page, report);
    g_string_append_printf(page, "\nptxbisect %s %s%s.\n", fact_text(facts, "ptxbisect"), reduction,
                           fact(facts, "anonymized") ? ", and replaced its names and strings" : "");
    return g_string_free(page, FALSE);
}
