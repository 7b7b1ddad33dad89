/* night.json. Every key is always there, and null where it has no value. */
#include "nightly/formats.h"
#include "nightly/notices.h"
#include "report/findings.h"

#define NIGHT_FORMAT 1

static json_t *failure_json(const Night *night, const Outcome *failure)
{
    const char *file = failure->file ? corpus_relative(night->corpus, failure->file) : NULL;
    json_t *object = identity_to_json(failure);

    json_object_set_new(object, "file", json_text(file));
    json_object_set_new(object, "line", file ? json_integer(failure->line) : json_null());
    return object;
}

static json_t *cell_json(const Night *night, const Cell *cell)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:s?, s:s?, s:o?, s:b, s:o, s:o}", "kernel",
                     cell->kernel->name, "toolkit", cell->column->label, "variant", cell->variant,
                     "status", status_name(cell->status), "group",
                     cell->group ? cell->group->id : NULL, "former_group",
                     cell->former ? cell->former->id : NULL, "failure",
                     cell->group ? failure_json(night, cell->result->outcome) : NULL, "expected",
                     cell->expected, "reason", json_text(cell->result ? NULL : cell->reason),
                     "command", json_text(cell->command));
}

static json_t *group_json(const Night *night, const Group *group)
{
    g_autofree char *report = group_file(night, group, "report.json");
    g_autofree char *folder = report ? g_path_get_dirname(report) : NULL;
    g_autoptr(json_t) failure = identity_to_json(group->failure);
    json_t *kernels = json_array();
    json_t *object =
        json_pack("{s:s, s:s, s:s, s:s, s:s?, s:o}", "id", group->id, "status",
                  status_name(group->status), "first_seen", group->first_seen, "reduction",
                  reduction_state_name(group->reduction), "folder", folder, "kernels", kernels);
    const Kernel *last = NULL;

    for (guint i = 0; i < group->members->len; i++) {
        const Cell *cell = group->members->pdata[i];

        if (cell->kernel != last)
            json_array_append_new(kernels, json_string(cell->kernel->name));
        last = cell->kernel;
    }
    json_object_update(object, failure);
    return object;
}

static json_t *notice_json(const Notice *notice)
{
    json_t *object = json_pack("{s:s, s:s}", "status", status_name(notice->status), "kernel",
                               notice->kernel->name);

    json_object_update(object, notice->record);
    json_object_set_new(object, "fix", json_text(notice->finding ? notice->finding->fix : NULL));
    return object;
}

static void add_unchecked(json_t *array, const Night *night, const Cell *cell)
{
    if (!cell->runs_checks || !cell->result)
        return;

    g_autoptr(Findings) failed = findings_new();
    if (cell->reason)
        findings_add_unchecked_file(failed, cell->kernel->path, cell->reason);

    const Findings *findings = cell->result->findings ? cell->result->findings : failed;
    g_autoptr(json_t) more = unchecked_json(findings, night->corpus->root);
    json_array_extend(array, more);
}

char *night_json(const Night *night)
{
    g_autoptr(GPtrArray) reported = groups_to_report(night);
    json_t *counts = json_object();
    json_t *groups = json_array();
    json_t *cells = json_array();
    json_t *findings = json_array();
    json_t *unchecked = json_array();

    for (Status status = 0; status < STATUS_COUNT; status++)
        json_object_set_new(counts, status_name(status), json_integer(night->counts[status]));
    for (guint i = 0; i < reported->len; i++)
        json_array_append_new(groups, group_json(night, reported->pdata[i]));
    for (guint i = 0; i < night->cells->len; i++) {
        json_array_append_new(cells, cell_json(night, night->cells->pdata[i]));
        add_unchecked(unchecked, night, night->cells->pdata[i]);
    }
    for (guint i = 0; i < night->notices->len; i++)
        json_array_append_new(findings, notice_json(night->notices->pdata[i]));

    json_t *stats = json_pack("{s:i, s:i, s:f, s:f}", "compiled", night->compiled, "reused",
                              night->reused, "compile_seconds", night->compile_seconds,
                              "reduce_seconds", night->reduce_seconds);
    g_autoptr(json_t) whole =
        json_pack("{s:i, s:i, s:s, s:b, s:o, s:o, s:o, s:o, s:o, s:o}", "format", NIGHT_FORMAT,
                  "night", night->number, "date", night->date, "news", night_has_news(night),
                  "counts", counts, "stats", stats, "groups", groups, "findings", findings,
                  "unchecked", unchecked, "compiles", cells);
    return json_format(whole);
}
