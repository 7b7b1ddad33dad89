/* The phrases that the formats share, so that they say the same. */
#include "nightly/formats.h"

#include "report/wording.h"
#include "sys/files.h"

char *phrase_statuses(const guint counts[STATUS_COUNT])
{
    g_autoptr(Words) parts = words_new();

    for (Status status = 0; status < STATUS_COUNT; status++)
        if (counts[status] > 0)
            words_addf(parts, "%u %s", counts[status], status_name(status));
    return words_join(parts, ", ");
}

char *phrase_effort(const Night *night)
{
    g_autofree char *compiles = phrase_count(night->cells->len, "compile");
    g_autofree char *duration = phrase_duration(night->compile_seconds);

    return g_strdup_printf("%s: %u run, %u reused, in %s", compiles, night->compiled, night->reused,
                           duration);
}

char *phrase_cell(const Night *night, const Cell *cell)
{
    g_autofree char *how =
        g_strjoin(" ", night->columns->len > 1 ? cell->column->label : "", cell->variant, NULL);

    if (!*g_strstrip(how))
        return g_strdup(cell->kernel->name);
    return g_strdup_printf("%s [%s]", cell->kernel->name, how);
}

char *phrase_cells(const Night *night, const GPtrArray *cells, guint most)
{
    g_autoptr(Words) names = words_new();

    for (guint i = 0; i < MIN(cells->len, most); i++)
        g_ptr_array_add(names, phrase_cell(night, cells->pdata[i]));

    g_autofree char *list = words_join(names, ", ");
    if (cells->len > most)
        return g_strdup_printf("%s and %u more", list, cells->len - most);
    return g_steal_pointer(&list);
}

char *phrase_failure(const Outcome *failure)
{
    return g_strdup_printf("%s %s: %s", stage_name(failure->stage),
                           outcome_kind_name(failure->kind), failure->message);
}

char *phrase_detail(const Cell *cell)
{
    g_autofree char *now = cell->group ? phrase_failure(cell->result->outcome) : NULL;
    g_autofree char *before = cell->former ? phrase_failure(cell->former->failure) : NULL;
    const char *was = before ? before : "the failure that the manifest expects";

    if (!cell->result)
        return g_strdup(cell->reason);
    if (cell->status == STATUS_FIXED)
        return g_strdup_printf("compiles; was %s", was);
    if (cell->status == STATUS_CHANGED)
        return g_strdup_printf("%s; was %s", now, was);
    return g_steal_pointer(&now);
}

char *group_file(const Night *night, const Group *group, const char *name)
{
    g_autofree char *path = g_build_filename(GROUPS_NAME, group->id, name, NULL);

    return folder_holds(night->out, path) ? g_steal_pointer(&path) : NULL;
}

char *group_report(const Night *night, const Group *group)
{
    static const char *const names[] = {"report.md", "repro.cu", "repro.ptx"};
    char *path = NULL;

    for (size_t i = 0; !path && group->reduction == REDUCTION_DONE && i < G_N_ELEMENTS(names); i++)
        path = group_file(night, group, names[i]);
    return path;
}

const char *phrase_unfinished(const Group *group)
{
    if (!group || group->reduction != REDUCTION_UNFINISHED)
        return NULL;
    return group->members->len ? "the reduction is unfinished, and goes on the next night"
                               : "the reduction is unfinished";
}

char *phrase_no_report(const Night *night, const Group *group)
{
    g_autofree char *report = group_report(night, group);

    if (report)
        return NULL;
    if (group->reduction == REDUCTION_UNFINISHED)
        return g_strdup(phrase_unfinished(group));
    if (group->reduction == REDUCTION_FAILED)
        return g_strdup_printf("could not be reduced; see " GROUPS_NAME "/%s.log", group->id);
    if (group->reduction == REDUCTION_DONE)
        return g_strdup("reduced on an earlier night");
    return g_strdup(group->reduction == REDUCTION_PENDING ? "not reduced yet"
                                                          : "nothing to reduce");
}
