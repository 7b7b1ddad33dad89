#include "report/wording.h"

#include "doctor/environment.h"
#include "sys/text.h"

static char *with_commas(guint count)
{
    g_autofree char *digits = g_strdup_printf("%u", count);

    return text_replace(digits, "(\\d)(?=(\\d{3})+$)", "\\1,");
}

char *phrase_count(guint count, const char *noun)
{
    g_autofree char *number = with_commas(count);

    return g_strdup_printf("%s %s%s", number, noun, count == 1 ? "" : "s");
}

char *phrase_duration(double seconds)
{
    if (seconds >= 600)
        return g_strdup_printf("%.0f min", seconds / 60);
    return g_strdup_printf("%.*f s", seconds < 10 ? 1 : 0, seconds);
}

/* The user's own lines are no measure of a reproducer that holds a library's code too, or that was
 * formatted from a few long lines. */
static char *phrase_sizes(const json_t *facts)
{
    guint lines = fact_count(facts, "repro.lines"), tokens = fact_count(facts, "stats.tokens");
    guint original_lines = fact_count(facts, "stats.original_lines");
    guint original_tokens = fact_count(facts, "stats.original_tokens");
    bool in_lines = lines < original_lines;
    g_autofree char *before =
        in_lines ? phrase_count(original_lines, "line") : phrase_count(original_tokens, "token");
    g_autofree char *after = with_commas(in_lines ? lines : tokens);
    g_autofree char *size = phrase_count(lines, "line");

    if (tokens < original_tokens)
        return g_strdup_printf("reduced %s to %s", before, after);
    return g_strdup_printf("made a reproducer of %s", size);
}

char *phrase_reduction(const Report *report)
{
    const json_t *facts = report->facts;
    g_autofree char *sizes = phrase_sizes(facts);
    g_autofree char *time = phrase_duration(fact_number(facts, "stats.seconds"));
    g_autofree char *compiles = phrase_count(fact_count(facts, "stats.compiles"), "compile");

    return g_strdup_printf("%s in %s (%s)", sizes, time, compiles);
}

char *phrase_place(const json_t *object)
{
    const char *file = fact_text(object, "file");

    return file ? g_strdup_printf("%s:%u", file, fact_count(object, "line")) : NULL;
}

static double failure_rate(const Report *report)
{
    guint attempts = fact_count(report->facts, "failure.attempts");
    guint failures = fact_count(report->facts, "failure.failures");

    return failures > 0 && failures < attempts ? (double)failures / attempts : 1;
}

char *phrase_frequency(const Report *report)
{
    if (failure_rate(report) == 1)
        return g_strdup("every time it was tried");
    return g_strdup_printf(
        "in %u of %u compiles (%.0f%%)", fact_count(report->facts, "failure.failures"),
        fact_count(report->facts, "failure.attempts"), 100 * failure_rate(report));
}

Words *phrase_caveats(const Report *report)
{
    const json_t *facts = report->facts;
    g_autofree char *frequency = phrase_frequency(report);
    Words *caveats = words_new();

    if (failure_rate(report) < 1)
        words_addf(caveats, "the failure is flaky: it came %s", frequency);
    if (fact_is(facts, "failure.kind", "crash") && !fact(facts, "failure.stack"))
        words_add(caveats, "the crash stack could not be had, so the signature is weaker: another "
                           "crash of the same stage would pass for this one");
    if (fact_is(facts, "failure.kind", "hang"))
        words_addf(caveats,
                   "%s was still running after %g s of CPU time (--timeout); it may be slow "
                   "rather than stuck",
                   fact_text(facts, "failure.stage"), fact_number(facts, "options.timeout"));
    if (fact_is(facts, "failure.kind", "memory"))
        words_addf(caveats, "%s was stopped at %u MB (--memory-limit), after %.1f s of CPU time",
                   fact_text(facts, "failure.stage"), fact_count(facts, "options.memory_limit"),
                   fact_number(facts, "failure.cpu_seconds"));
    return caveats;
}

char *phrase_slowness(const Report *report)
{
    const json_t *repro = fact(report->facts, "repro");

    if (fact(repro, "cpu_seconds"))
        return g_strdup_printf("%.1f s of CPU time", fact_number(repro, "cpu_seconds"));
    if (fact(repro, "cpu_seconds_over"))
        return g_strdup_printf("more than %g s of CPU time",
                               fact_number(repro, "cpu_seconds_over"));
    return NULL;
}

const char *phrase_result(const char *result)
{
    if (g_strcmp0(result, "same") == 0)
        return "fails";
    return g_strcmp0(result, "different") == 0 ? "fails differently" : result;
}

const char *phrase_original(const json_t *trial)
{
    return json_is_false(fact(trial, "original_tried")) ? "not tried"
                                                        : phrase_result(fact_text(trial, "result"));
}

char *phrase_workaround(const json_t *workaround)
{
    const char *cost = fact_text(workaround, "resources");

    return g_strconcat(fact_text(workaround, "description"), cost ? "; " : NULL, cost, NULL);
}

const char *phrase_search(const Report *report)
{
    const json_t *facts = report->facts;
    bool has_any = json_array_size(fact(facts, "workarounds")) > 0;

    if (json_is_true(fact(facts, "workarounds_cut")))
        return has_any ? "the search was cut short, so there may be others"
                       : "the search was cut short, so one may exist";
    return has_any || !fact(facts, "flags") || fact(facts, "rejection") ? NULL : "none found";
}

Words *phrase_environment(const Report *report)
{
    Words *rows = environment_rows(fact(report->facts, "environment"));

    for (guint i = 0; i < rows->len; i += 2)
        *(char *)rows->pdata[i] = g_ascii_toupper(*words_at(rows, i));
    return rows;
}
