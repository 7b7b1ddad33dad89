/* report.md, to paste into a bug form. */
#include "report/formats.h"

#include "report/markup.h"
#include "report/wording.h"

#include <string.h>

/* A GitHub issue holds 65,536 characters. */
#define PASTED_FILE_BYTES 16000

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

        markup_add_code(page, name);
        g_string_append(page, fits ? ":\n\n" : " is too long to paste; it is in the bundle.\n\n");
        if (fits)
            markup_add_block(page, g_str_has_suffix(name, ".ptx") ? "ptx" : "cuda", text);
    }
    g_string_append(page, fact_is(entry, "tool", "nvrtc")
                              ? "With NVRTC, as `repro.sh` calls it:\n\n"
                              : "Command:\n\n");
    markup_add_block(page, "sh", line);
    if (!json_is_true(fact(entry, "verified")))
        g_string_append(page, "This text was not compiled again with the plain compiler.\n\n");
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
    g_autofree char *header = phrase_place(json_array_get(fact(report->facts, "culprits"), 0));

    if (fact(report->facts, "rejection"))
        g_string_append(page, "## What the compiler says\n\n");
    else
        g_string_append_printf(page, "## Expected\n\n%s\n\n## Actual\n\n",
                               fact_is(failure, "kind", "reject")
                                   ? "It compiles, without this message."
                                   : "It compiles, or is rejected with an ordinary diagnostic.");
    markup_add_block(page, "text", fact_text(failure, "headline"));
    add_item(page, "Stage", fact_text(failure, "stage"), markup_add_prose);
    add_item(page, "Architecture", fact_text(failure, "architecture"), markup_add_prose);
    add_item(page, "Kind", fact_text(failure, "kind"), markup_add_prose);
    add_item(page, "Signature", fact_text(failure, "signature"), markup_add_code);
    add_item(page, "Stack, as offsets in the program", fact_text(failure, "stack"),
             markup_add_code);
    add_item(page, "Culprit, in the toolkit's headers", header, markup_add_code);
    add_item(page, "How often it fails", frequency, markup_add_prose);
    add_item(page, "The reproducer takes", slowness, markup_add_prose);
    for (guint i = 0; i < caveats->len; i++)
        add_item(page, "Note", words_at(caveats, i), markup_add_prose);
    g_string_append_c(page, '\n');
}

/* First, since the reader should think twice before filing it. */
static void add_doubts(GString *page, const json_t *facts)
{
    if (fact(facts, "withheld"))
        g_string_append_printf(page, "**The reproducer is left out, since %s.**\n\n",
                               fact_text(facts, "withheld"));
    else if (!facts_are_reduced(facts))
        g_string_append(page,
                        "**The reduction is unfinished, so the reproducer is not minimal.**\n\n");
    else if (fact_is(facts, "state", "stopped"))
        g_string_append(page, "The run was stopped after the reduction, so what follows the "
                              "reproducer may be incomplete.\n\n");
    if (fact(facts, "rejection")) {
        g_string_append(
            page,
            "**This is an ordinary rejection, not a compiler bug. There is nothing to file.**\n\n");
        add_item(page, "Kind", fact_text(facts, "rejection.kind"), markup_add_prose);
        add_item(page, "Meaning", fact_text(facts, "rejection.meaning"), markup_add_prose);
        add_item(page, "Cure", fact_text(facts, "rejection.cure"), markup_add_prose);
        g_string_append_c(page, '\n');
    }
    FOR_EACH_FACT (finding, facts, "findings") {
        if (!json_is_true(fact(finding, "on_culprit_path")))
            continue;
        g_string_append(page, "**A memory fault lies on the culprit's path:** ");
        markup_add_code(page, fact_text(finding, "id"));
        g_string_append(page, "\n\n");
    }
}

static void add_trials(GString *page, const json_t *facts, const char *path, const char *title)
{
    if (!json_array_size(fact(facts, path)))
        return;
    g_string_append_printf(page, "| %s | Reproducer |\n| --- | --- |\n", title);
    FOR_EACH_FACT (trial, facts, path)
        MARKUP_ADD_ROW(page, fact_text(trial, "setting"),
                       phrase_result(fact_text(trial, "result")));
    g_string_append_c(page, '\n');
}

static void add_matrices(GString *page, const json_t *facts)
{
    if (!fact(facts, "flags"))
        return;
    g_string_append(page, "## Where it fails\n\n");
    add_item(page, "Needs", fact_text(facts, "flags.summary"), markup_add_prose);
    add_item(page, "Toolkits", fact_text(facts, "versions.summary"), markup_add_prose);
    g_string_append(page,
                    "\n| Toolkit | Reproducer | Original | Remark |\n| --- | --- | --- | --- |\n");
    FOR_EACH_FACT (trial, facts, "toolkits")
        MARKUP_ADD_ROW(page, fact_text(trial, "version"),
                       phrase_result(fact_text(trial, "repro_result")), phrase_original(trial),
                       fact_text(trial, "detail"));
    g_string_append_c(page, '\n');
    add_trials(page, facts, "flags.architectures", "Architecture");
    add_trials(page, facts, "flags.levels", "Optimisation");
}

static void add_workarounds(GString *page, const Report *report)
{
    const json_t *facts = report->facts;
    bool has_any = json_array_size(fact(facts, "workarounds")) > 0;

    if (!has_any && !phrase_search(report))
        return;
    g_string_append(page, "## Workaround\n\n");
    if (has_any)
        g_string_append(page,
                        "With any one of these the original compiles. Nobody ran the result.\n\n");
    FOR_EACH_FACT (workaround, facts, "workarounds") {
        g_autofree char *text = phrase_workaround(workaround);

        add_item(page, NULL, text, markup_add_prose);
    }
    add_item(page, has_any ? "Note" : NULL, phrase_search(report), markup_add_prose);
    g_string_append_c(page, '\n');
}

static void add_environment(GString *page, const Report *report)
{
    g_autoptr(Words) rows = phrase_environment(report);

    g_string_append(page, "## Environment\n\n");
    for (guint i = 0; i < rows->len; i += 2)
        add_item(page, words_at(rows, i), words_at(rows, i + 1), markup_add_prose);
}

char *report_markdown(const Report *report)
{
    const json_t *facts = report->facts;
    g_autofree char *reduction = phrase_reduction(report);
    GString *page = g_string_new("# ");

    markup_add_prose(page, fact_text(facts, "failure.headline"));
    g_string_append(page, "\n\n");
    add_doubts(page, facts);
    add_reproducer(page, report, "repro", "## Reproducer\n\n");
    add_failure(page, report);
    add_matrices(page, facts);
    add_workarounds(page, report);
    add_reproducer(page, report, "ptx", "## With ptxas alone\n\n");
    add_reproducer(page, report, "short", "## With the library's headers\n\n");
    add_environment(page, report);
    g_string_append_printf(page, "\nptxbisect %s %s%s.\n", fact_text(facts, "ptxbisect"),
                           fact(facts, "repro") ? reduction : "wrote this",
                           fact(facts, "anonymized") ? ", and replaced its names and strings" : "");
    return g_string_free(page, FALSE);
}
