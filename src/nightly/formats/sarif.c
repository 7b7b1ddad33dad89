/* SARIF: every failure and finding that stands tonight, each marked as new or not. */
#include "report/sarif.h"

#include "nightly/formats.h"
#include "nightly/notices.h"
#include "sys/files.h"

static const struct {
    const char *id, *description;
} rules[] = {
    [OUTCOME_CRASH] = {"compiler-crash", "The compiler crashes"},
    [OUTCOME_ICE] = {"compiler-ice", "The compiler reports an internal error"},
    [OUTCOME_HANG] = {"compiler-hang", "The compiler does not finish"},
    [OUTCOME_MEMORY] = {"compiler-memory", "The compiler runs away with memory"},
    [OUTCOME_REJECT] = {"compiler-reject", "The compiler rejects the code"},
};

static void mark(json_t *result, Status status, const char *fingerprint)
{
    const char *state = status == STATUS_NEW       ? "new"
                        : status == STATUS_CHANGED ? "updated"
                                                   : "unchanged";

    json_object_set_new(result, "baselineState", json_string(state));
    json_object_set_new(result, "partialFingerprints",
                        json_pack("{s:s}", "ptxbisect/v1", fingerprint));
}

static void add_failure(Sarif *sarif, const Night *night, const Cell *cell)
{
    const Outcome *failure = cell->result->outcome;
    bool points_within = failure->file && path_below(failure->file, night->corpus->root);
    g_autofree char *name = phrase_cell(night, cell);
    g_autofree char *detail = phrase_detail(cell);
    g_autofree char *group = g_strjoin(": ", cell->group->id, phrase_unfinished(cell->group), NULL);
    g_autofree char *message = g_strdup_printf("%s: %s (%s)", name, detail, group);
    g_autoptr(Words) identity = words_of(cell->group->id, cell->kernel->name, cell->variant, NULL);
    g_autofree char *fingerprint = digest_of_words(identity);
    /* GitHub shows no result that lacks a line. */
    Location place = {points_within ? failure->file : cell->kernel->path,
                      points_within ? MAX(failure->line, 1) : 1};
    SarifResult result = {rules[failure->kind].id, rules[failure->kind].description,
                          cell_is_news(cell) ? "error" : "warning", message, place};

    mark(sarif_add(sarif, &result), cell->status, fingerprint);
}

static void add_unknown(Sarif *sarif, const Night *night, const Cell *cell)
{
    g_autofree char *name = phrase_cell(night, cell);
    g_autofree char *message = g_strjoin(": ", name, cell->reason, NULL);

    sarif_add_gap(sarif, message, &(Location){cell->kernel->path});
}

static void add_unchecked(Sarif *sarif, const Cell *cell)
{
    const Findings *findings = cell->result->findings;

    if (!findings && cell->reason)
        sarif_add_unchecked(sarif,
                            &(Unchecked){.place.file = cell->kernel->path, .reason = cell->reason});
    for (guint i = 0; findings && i < findings->unchecked->len; i++)
        sarif_add_unchecked(sarif, findings->unchecked->pdata[i]);
}

char *night_sarif(const Night *night)
{
    /* Code scanning wants paths from the top of the checkout, which is where CI runs. */
    g_autofree char *here = g_get_current_dir();
    const char *root = night->corpus->root;
    g_autoptr(Sarif) sarif =
        sarif_new(night->options->version, path_below(root, here) ? here : root);

    for (guint i = 0; i < night->cells->len; i++) {
        const Cell *cell = night->cells->pdata[i];

        if (cell->result && cell->group)
            add_failure(sarif, night, cell);
        if (cell->status == STATUS_UNKNOWN)
            add_unknown(sarif, night, cell);
        if (cell->runs_checks && cell->result)
            add_unchecked(sarif, cell);
    }
    for (guint i = 0; i < night->notices->len; i++) {
        const Notice *notice = night->notices->pdata[i];

        if (notice->finding)
            mark(sarif_add_finding(sarif, notice->finding), notice->status,
                 json_get_text(notice->record, "key"));
    }

    g_autoptr(json_t) log = sarif_json(sarif);
    return json_format(log);
}
