/* The part of a report that triage gives. */
#include "report/gather.h"
#include "sys/files.h"

static json_t *add_annotated(Report *report, const Annotated *annotated,
                             const Invocation *invocation)
{
    json_t *files = json_array();

    for (guint i = 0; i < annotated->files->len; i++) {
        const AnnotatedFile *file = annotated->files->pdata[i];
        g_autofree char *path = g_build_filename("annotated", file->name, NULL);
        json_t *lines = json_array();

        for (guint j = 0; j < file->live_lines->len; j++)
            json_array_append_new(lines, json_integer(g_array_index(file->live_lines, guint, j)));
        report_add_file(report, path, file->text);
        json_array_append_new(files,
                              json_pack("{s:o, s:o, s:o}", "file", json_text(path), "source",
                                        json_text(path_relative(file->path, invocation->directory)),
                                        "live_lines", lines));
    }
    return json_pack("{s:o, s:i, s:i, s:o}", "command", json_words(annotated->command), "tokens",
                     annotated->tokens, "live_tokens", annotated->live_tokens, "files", files);
}

static void set_resources(json_t *facts, Resources resources)
{
    if (!resources.measured)
        return;
    json_object_set_new(facts, "registers", json_integer(resources.registers));
    json_object_set_new(facts, "spill_bytes", json_integer(resources.spill_bytes));
}

/* Anew, since their cost is known only with the baseline. */
static void set_workarounds(Report *report, const Triage *triage, const Invocation *invocation)
{
    json_t *list = fact(report->facts, "workarounds");

    json_array_clear(list);
    for (guint i = 0; i < triage->workarounds->len; i++) {
        const Workaround *workaround = triage->workarounds->pdata[i];
        g_autofree char *cost = resources_describe(workaround->resources, triage->baseline);

        report_add_workaround(report, workaround, invocation);
        set_resources(json_array_get(list, i), workaround->resources);
        fact_set_text(json_array_get(list, i), "resources", cost);
    }
}

static json_t *rejection_facts(const Rejection *rejection, const Invocation *invocation)
{
    json_t *facts = place_facts(rejection->place, invocation);

    fact_set_text(facts, "kind", rejection->kind);
    fact_set_text(facts, "meaning", rejection->meaning);
    fact_set_text(facts, "cure", rejection->cure);
    return facts;
}

static json_t *trial_facts(const GPtrArray *trials)
{
    json_t *list = json_array();

    for (guint i = 0; i < trials->len; i++) {
        const Trial *trial = trials->pdata[i];

        json_array_append_new(list, json_pack("{s:o, s:s}", "setting", json_text(trial->setting),
                                              "result", trial_result_name(trial->result)));
    }
    return list;
}

static json_t *flag_facts(const Triage *triage)
{
    json_t *facts =
        json_pack("{s:o, s:o, s:o}", "needed", json_words(triage->needed_flags), "architectures",
                  trial_facts(triage->architectures), "levels", trial_facts(triage->levels));

    fact_set_text(facts, "summary", triage->flags_summary);
    return facts;
}

static json_t *toolkit_facts(const GPtrArray *trials)
{
    json_t *list = json_array();

    for (guint i = 0; i < trials->len; i++) {
        const ToolkitTrial *trial = trials->pdata[i];
        json_t *facts = json_object();

        fact_set_text(facts, "version", trial->version);
        fact_set_text(facts, "result", trial_result_name(trial->original));
        fact_set_text(facts, "repro_result", trial_result_name(trial->reproducer));
        json_object_set_new(facts, "original_tried", json_boolean(trial->original_was_tried));
        fact_set_text(facts, "detail", trial->detail);
        json_array_append_new(list, facts);
    }
    return list;
}

static json_t *version_facts(const Triage *triage)
{
    json_t *facts = json_object();

    fact_set_text(facts, "summary", triage->toolkits_summary);
    fact_set_text(facts, "came_in", triage->came_in);
    fact_set_text(facts, "fixed_in", triage->fixed_in);
    return facts;
}

void report_add_answer(Report *report, const Invocation *invocation, const Triage *triage,
                       Answer answer)
{
    json_t *facts = report->facts;

    if (answer == ANSWER_REJECTION && triage->rejection)
        json_object_set_new(facts, "rejection", rejection_facts(triage->rejection, invocation));
    if (answer == ANSWER_FLAGS)
        json_object_set_new(facts, "flags", flag_facts(triage));
    if (answer == ANSWER_WORKAROUNDS)
        json_object_set_new(facts, "workarounds_cut", json_boolean(triage->workarounds_cut));
    if (answer == ANSWER_TOOLKITS) {
        json_object_set_new(facts, "toolkits", toolkit_facts(triage->toolkits));
        json_object_set_new(facts, "versions", version_facts(triage));
    }
}

void report_add_triage(Report *report, const Reduction *reduction, const Triage *triage)
{
    const Invocation *invocation = reduction->invocation;
    json_t *facts = report->facts;

    if (triage->annotated)
        json_object_set_new(facts, "annotated",
                            add_annotated(report, triage->annotated, invocation));
    if (triage->baseline.measured) {
        json_object_set_new(facts, "baseline", json_object());
        fact_set_text(fact(facts, "baseline"), "toolkit", triage->baseline_toolkit);
        set_resources(fact(facts, "baseline"), triage->baseline);
    }
    set_workarounds(report, triage, invocation);
    for (Answer answer = 0; answer < ANSWER_COUNT; answer++)
        report_add_answer(report, invocation, triage, answer);
    json_object_set_new(fact(facts, "stats"), "triage_compiles", json_integer(triage->compiles));
    json_object_set_new(fact(facts, "stats"), "triage_seconds", json_seconds(triage->seconds));
    for (guint i = 0; i < triage->notes->len; i++)
        report_add_note(report, "%s", words_at(triage->notes, i));
}
