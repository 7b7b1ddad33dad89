#include "reduction/first_compile.h"

#include "reduction/places.h"
#include "sys/json.h"
#include "sys/parallel.h"

#define NOTE "first"

/* Of all the text that the compile up to the failure has read, and of what makes a runaway one. */
static char *scope_of(const Context *context, const Plan *plan, const Step *failed, bool is_runaway)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_MD5);

    for (guint i = 0; plan->steps->pdata[i] != failed; i++) {
        const Step *step = plan->steps->pdata[i];
        g_autofree char *text = NULL;
        gsize length;

        if (step->stage == STAGE_PREPROCESS && step->output &&
            g_file_get_contents(step->output, &text, &length, NULL))
            g_checksum_update(checksum, (const guchar *)text, (gssize)length);
    }
    return g_strdup_printf("%s %u", g_checksum_get_string(checksum),
                           is_runaway ? context->options->compile.limits.memory_mb : 0);
}

static json_t *outcome_to_json(const Outcome *outcome)
{
    return json_pack("{s:i, s:o, s:o, s:o, s:o, s:o?, s:i, s:o, s:f, s:f, s:i}", "kind",
                     outcome->kind, "message", json_text(outcome->message), "signature",
                     json_text(outcome->signature), "stack", json_text(outcome->stack), "errors",
                     json_words(outcome->errors), "file",
                     outcome->file ? json_path(outcome->file) : NULL, "line", outcome->line, "log",
                     json_text(outcome->log), "cpu_seconds", outcome->cpu_seconds,
                     "earlier_seconds", outcome->earlier_seconds, "peak_mb", outcome->peak_mb);
}

static Outcome *outcome_from_json(const json_t *json, const Step *step)
{
    Outcome *outcome = g_new(Outcome, 1);

    *outcome =
        (Outcome){.kind = json_get_integer(json, "kind"),
                  .stage = step->stage,
                  .architecture = g_strdup(step->architecture),
                  .message = g_strdup(json_get_text(json, "message")),
                  .signature = g_strdup(json_get_text(json, "signature")),
                  .stack = g_strdup(json_get_text(json, "stack")),
                  .errors = json_to_words(json_object_get(json, "errors")),
                  .file = json_to_path(json_object_get(json, "file")),
                  .line = json_get_integer(json, "line"),
                  .log = g_strdup(json_get_text(json, "log")),
                  .cpu_seconds = json_real_value(json_object_get(json, "cpu_seconds")),
                  .earlier_seconds = json_real_value(json_object_get(json, "earlier_seconds")),
                  .peak_mb = json_get_integer(json, "peak_mb")};
    return outcome;
}

static void add_places_to_json(json_t *list, const GPtrArray *places, guint count)
{
    for (guint i = 0; i < count; i++) {
        const Place *place = places->pdata[i];

        json_array_append_new(
            list, json_pack("{s:o, s:i}", "path", json_path(place->path), "line", place->line));
    }
}

void first_compile_store(Context *context)
{
    const Reduction *result = context->result;
    const Compilation *original = context->original;
    guint failed;

    if (!context->options->cache_path || context->options->test_script ||
        !g_ptr_array_find(original->plan->steps, original->failed, &failed))
        return;
    if (!context->first_scope)
        context->first_scope = scope_of(context, original->plan, original->failed,
                                        result->failure->kind == OUTCOME_MEMORY);

    json_t *located = json_array();
    add_places_to_json(located, result->culprits, context->has_located);
    add_places_to_json(located, result->way, context->has_located ? result->way->len : 0);

    g_autoptr(json_t) record =
        json_pack("{s:i, s:o, s:i, s:i, s:f, s:b, s:s, s:o}", "step", failed, "outcome",
                  outcome_to_json(result->failure), "attempts", result->attempts, "failures",
                  result->failures, "seconds", context->compile_seconds, "behind_front_end",
                  context->is_behind_front_end, "scope", context->first_scope, "located", located);
    g_autofree char *text = json_format(record);
    verdict_cache_save_note(context->cache, NOTE, text);
}

typedef struct {
    const Plan *plan;
    const CompileOptions *options;
} Preprocessing;

static void preprocess(guint index, void *data)
{
    const Preprocessing *work = data;
    const Step *step = work->plan->steps->pdata[index];

    if (step->stage == STAGE_PREPROCESS)
        outcome_free(
            compile_step(work->plan, step, step_directory(step, work->plan), work->options));
}

static void recall_culprit(Context *context, const json_t *located)
{
    for (size_t i = 0; i < json_array_size(located); i++) {
        const json_t *place = json_array_get(located, i);
        g_autofree char *path = json_to_path(json_object_get(place, "path"));

        g_ptr_array_add(i ? context->result->way : context->result->culprits,
                        place_new(path, json_get_integer(place, "line")));
        context->has_located = true;
    }
}

bool first_compile_recall(Context *context)
{
    Reduction *result = context->result;
    g_autofree char *text = verdict_cache_load_note(context->cache, NOTE);
    g_autoptr(json_t) record = text ? json_loads(text, 0, NULL) : NULL;
    g_autoptr(Plan) plan = record ? plan_new(result->invocation, NULL) : NULL;
    guint index = json_get_integer(record, "step");

    if (!plan || index >= plan->steps->len)
        return false;
    parallel_for(index, context->options->jobs, preprocess,
                 &(Preprocessing){plan, &context->options->compile});

    const Step *failed = plan->steps->pdata[index];
    g_autoptr(Outcome) failure = outcome_from_json(json_object_get(record, "outcome"), failed);
    g_autofree char *scope = scope_of(context, plan, failed, failure->kind == OUTCOME_MEMORY);
    if (g_strcmp0(scope, json_get_text(record, "scope")) != 0)
        return false;
    context->first_scope = g_steal_pointer(&scope);
    context->original = g_new(Compilation, 1);
    *context->original = (Compilation){g_steal_pointer(&plan), outcome_copy(failure), failed};
    context->compile_seconds = json_real_value(json_object_get(record, "seconds"));
    context->is_behind_front_end = json_is_true(json_object_get(record, "behind_front_end"));
    result->failure = g_steal_pointer(&failure);
    result->attempts = json_get_integer(record, "attempts");
    result->failures = json_get_integer(record, "failures");
    recall_culprit(context, json_object_get(record, "located"));
    return true;
}
