/* What the formats share, so that they say the same. */
#include "nightly/formats.h"

#include "report/wording.h"
#include "sys/files.h"

bool formats_write(const Night *night, GError **error)
{
    static const struct {
        const char *name;
        char *(*format)(const Night *night);
    } files[] = {
        {"night.json", night_json},     {"junit.xml", night_junit}, {"night.sarif", night_sarif},
        {"summary.md", night_markdown}, {PAGE_NAME, night_html},
    };

    for (size_t i = 0; i < G_N_ELEMENTS(files); i++) {
        g_autofree char *path = g_build_filename(night->out, files[i].name, NULL);
        g_autofree char *text = files[i].format(night);

        if (!file_write(path, text, error))
            return false;
    }
    return true;
}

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

char *phrase_no_report(const Night *night, const Group *group)
{
    g_autofree char *report = group_report(night, group);

    if (report)
        return NULL;
    if (group->reduction == REDUCTION_FAILED)
        return g_strdup_printf("could not be reduced; see " GROUPS_NAME "/%s.log", group->id);
    if (group->reduction == REDUCTION_DONE)
        return g_strdup("reduced on an earlier night");
    return g_strdup(group->reduction == REDUCTION_PENDING ? "not reduced yet"
                                                          : "nothing to reduce");
}

GPtrArray *groups_to_report(const Night *night)
{
    GPtrArray *groups = g_ptr_array_new();

    for (Status status = 0; status < STATUS_PASS; status++)
        for (guint i = 0; i < night->groups->len; i++)
            if (((const Group *)night->groups->pdata[i])->status == status)
                g_ptr_array_add(groups, night->groups->pdata[i]);
    return groups;
}

static void change_free(void *data)
{
    Change *change = data;

    g_free(change->detail);
    g_ptr_array_unref(change->cells);
    g_free(change);
}

/* Cells that failed alike belong together, though their messages name different things. */
static char *change_key(const Cell *cell)
{
    if (!cell->result)
        return g_strdup(cell->reason);
    return g_strjoin(" ", cell->group ? cell->group->id : "", cell->former ? cell->former->id : "",
                     NULL);
}

static void add_changes(GPtrArray *changes, const Night *night, Status status)
{
    g_autoptr(GHashTable) by_key = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);

    for (guint i = 0; i < night->cells->len; i++) {
        Cell *cell = night->cells->pdata[i];

        if (cell->status != status)
            continue;

        g_autofree char *key = change_key(cell);
        Change *change = g_hash_table_lookup(by_key, key);
        if (!change) {
            change = g_new(Change, 1);
            *change = (Change){status, cell->group, phrase_detail(cell), g_ptr_array_new()};
            g_ptr_array_add(changes, change);
            g_hash_table_insert(by_key, g_steal_pointer(&key), change);
        }
        g_ptr_array_add(change->cells, cell);
    }
}

GPtrArray *changes_to_report(const Night *night)
{
    GPtrArray *changes = g_ptr_array_new_with_free_func(change_free);

    for (Status status = 0; status < STATUS_PASS; status++)
        if (status != STATUS_KNOWN)
            add_changes(changes, night, status);
    return changes;
}

static const char *why_unchecked(const Cell *cell)
{
    const Findings *findings = cell->result->findings;

    for (guint i = 0; findings && i < findings->unchecked->len; i++) {
        const Unchecked *unchecked = findings->unchecked->pdata[i];

        if (!unchecked->function)
            return unchecked->reason;
    }
    return cell->reason;
}

Words *unchecked_to_report(const Night *night)
{
    Words *lines = words_new();

    for (guint i = 0; i < night->cells->len; i++) {
        const Cell *cell = night->cells->pdata[i];
        const char *reason = cell->runs_checks && cell->result ? why_unchecked(cell) : NULL;

        if (reason)
            words_addf(lines, "%s: %s", cell->kernel->name, reason);
    }
    return lines;
}
