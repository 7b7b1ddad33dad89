#include "nightly/history.h"

#include "nightly/notices.h"
#include "sys/text.h"

#define HISTORY_FORMAT 1
#define TREND_NIGHTS 365

/* How long the state of a cell is kept after its toolkit or its variant was last used. */
#define ABSENT_NIGHTS_KEPT 30

static Group *group_from_json(json_t *object)
{
    const char *id, *first_seen, *reduction;
    json_t *sightings;
    int open;
    g_autoptr(Outcome) failure = identity_from_json(object);

    if (!failure ||
        json_unpack(object, "{s:s, s:s, s:s, s:b, s:o}", "id", &id, "first_seen", &first_seen,
                    "reduction", &reduction, "open", &open, "sightings", &sightings) != 0 ||
        !json_is_array(sightings) || !text_matches(id, "\\A[a-z0-9-]+\\z"))
        return NULL;

    Group *group = group_new(id, g_steal_pointer(&failure), first_seen);
    group->was_open = open;
    json_array_extend(group->sightings, sightings);
    for (ReductionState state = REDUCTION_PENDING; state <= REDUCTION_IMPOSSIBLE; state++)
        if (g_str_equal(reduction, reduction_state_name(state)))
            group->reduction = state;
    return group;
}

static bool each_has(const json_t *array, const char *first, const char *second)
{
    for (size_t i = 0; i < json_array_size(array); i++)
        if (!json_get_text(json_array_get(array, i), first) ||
            !json_get_text(json_array_get(array, i), second))
            return false;
    return !array || json_is_array(array);
}

static bool kernel_is_whole(const json_t *kernel)
{
    const json_t *findings = json_object_get(kernel, "findings");

    return each_has(json_object_get(kernel, "cells"), "toolkit", "variant") &&
           each_has(findings, "key", "id") && each_has(findings, "file", "message");
}

static bool load(Night *night, json_t *history)
{
    json_t *groups, *kernels, *nights, *kernel;
    const char *name;

    if (json_unpack(history, "{s:o, s:o, s:o}", "groups", &groups, "kernels", &kernels, "nights",
                    &nights) != 0 ||
        !json_is_array(groups) || !json_is_object(kernels) || !each_has(nights, "date", "date"))
        return false;
    for (size_t i = 0; i < json_array_size(groups); i++) {
        Group *group = group_from_json(json_array_get(groups, i));

        if (!group)
            return false;
        g_ptr_array_add(night->groups, group);
    }
    json_object_foreach (kernels, name, kernel)
        if (!kernel_is_whole(kernel))
            return false;

    const json_t *last = json_array_get(nights, json_array_size(nights) - 1);
    night->past = json_incref(kernels);
    night->trend = json_incref(nights);
    night->number = json_get_integer(last, "night") + 1;
    return true;
}

bool history_read(Night *night, GError **error)
{
    g_autofree char *path = g_build_filename(night->out, HISTORY_NAME, NULL);
    g_autoptr(json_t) history = g_file_test(path, G_FILE_TEST_EXISTS)
                                    ? json_read(path, error)
                                    : json_pack("{s:i, s:[], s:{}, s:[]}", "format", HISTORY_FORMAT,
                                                "groups", "kernels", "nights");

    return history && json_check_format(history, HISTORY_FORMAT, path, error) &&
           (load(night, history) ||
            error_set(error, ERROR_INPUT, "%s is damaged; restore it, or delete it to start afresh",
                      path));
}

const json_t *history_cells(const Night *night, const Kernel *kernel)
{
    return json_object_get(json_object_get(night->past, kernel->name), "cells");
}

const json_t *history_findings(const Night *night, const Kernel *kernel)
{
    return json_object_get(json_object_get(night->past, kernel->name), "findings");
}

/* `open` holds the ids of the groups that are open; NULL leaves that as it was. */
static json_t *groups_to_json(const Night *night, const json_t *open)
{
    json_t *array = json_array();

    for (guint i = 0; i < night->groups->len; i++) {
        const Group *group = night->groups->pdata[i];
        g_autoptr(json_t) failure = identity_to_json(group->failure);
        json_t *object = json_pack(
            "{s:s, s:s, s:b, s:s, s:O}", "id", group->id, "first_seen", group->first_seen, "open",
            open ? json_object_get(open, group->id) != NULL : group->was_open, "reduction",
            reduction_state_name(group->reduction), "sightings", group->sightings);

        json_object_update(object, failure);
        json_array_append_new(array, object);
    }
    return array;
}

static bool write_history(const Night *night, json_t *kernels, const json_t *open, GError **error)
{
    g_autofree char *path = g_build_filename(night->out, HISTORY_NAME, NULL);
    g_autoptr(json_t) history =
        json_pack("{s:i, s:O, s:o, s:O}", "format", HISTORY_FORMAT, "nights", night->trend,
                  "groups", groups_to_json(night, open), "kernels", kernels);

    return json_write(path, history, error);
}

bool history_save_groups(const Night *night, GError **error)
{
    return write_history(night, night->past, NULL, error);
}

void history_add_to_trend(Night *night)
{
    json_t *point = json_pack("{s:i, s:s}", "night", night->number, "date", night->date);

    for (Status status = 0; status < STATUS_COUNT; status++)
        json_object_set_new(point, status_name(status), json_integer(night->counts[status]));
    json_object_set_new(point, "findings",
                        json_integer(night->notices->len - notices_count(night, STATUS_FIXED)));
    json_array_append_new(night->trend, point);
    while (json_array_size(night->trend) > TREND_NIGHTS)
        json_array_remove(night->trend, 0);
}

static bool holds_cell(const json_t *cells, const json_t *cell)
{
    for (size_t i = 0; i < json_array_size(cells); i++) {
        const json_t *other = json_array_get(cells, i);

        if (json_equal(json_object_get(other, "toolkit"), json_object_get(cell, "toolkit")) &&
            json_equal(json_object_get(other, "variant"), json_object_get(cell, "variant")))
            return true;
    }
    return false;
}

/* What could not be tried tonight stays as it was, and keeps its group open. */
static void carry_over(const Night *night, const Cell *cell, json_t *cells, json_t *open)
{
    const json_t *earlier = history_cells(night, cell->kernel);

    for (size_t i = 0; i < json_array_size(earlier); i++) {
        json_t *old = json_array_get(earlier, i);
        const char *group = json_get_text(old, "group");
        bool untried = !cell->result && cell_was(cell, old);
        json_int_t age = night->number - json_get_integer(old, "night");

        if (untried && group)
            json_object_set_new(open, group, json_true());
        if ((untried || age <= ABSENT_NIGHTS_KEPT) && !holds_cell(cells, old))
            json_array_append(cells, old);
    }
}

static void record_cell(const Night *night, const Cell *cell, json_t *kernels, json_t *open)
{
    if (!json_object_get(kernels, cell->kernel->name))
        json_object_set_new(
            kernels, cell->kernel->name,
            json_pack("{s:[], s:O*}", "cells", "findings", history_findings(night, cell->kernel)));
    if (!cell->result)
        return;

    json_t *kernel = json_object_get(kernels, cell->kernel->name);
    json_array_append_new(json_object_get(kernel, "cells"),
                          json_pack("{s:s, s:s, s:s, s:i, s:s*}", "toolkit", cell->column->label,
                                    "variant", cell->variant, "build", cell->column->build, "night",
                                    night->number, "group", cell->group ? cell->group->id : NULL));
    if (cell->group)
        json_object_set_new(open, cell->group->id, json_true());
    if (cell_was_checked(cell))
        json_object_set_new(kernel, "findings", notice_records(night, cell));
}

bool history_commit(const Night *night, GError **error)
{
    g_autoptr(json_t) kernels = json_object();
    g_autoptr(json_t) open = json_object();

    for (guint i = 0; i < night->cells->len; i++)
        record_cell(night, night->cells->pdata[i], kernels, open);
    for (guint i = 0; i < night->cells->len; i++) {
        const Cell *cell = night->cells->pdata[i];
        json_t *kernel = json_object_get(kernels, cell->kernel->name);

        carry_over(night, cell, json_object_get(kernel, "cells"), open);
    }
    return write_history(night, kernels, open, error);
}

bool cell_was(const Cell *cell, const json_t *earlier)
{
    const char *toolkit = json_get_text(earlier, "toolkit");
    g_autofree char *series = g_strconcat(cell->column->label, ".", NULL);

    /* A toolkit that is missing is labelled as the manifest asks for it, perhaps as "12.6". */
    return g_str_equal(json_get_text(earlier, "variant"), cell->variant) &&
           (g_str_equal(toolkit, cell->column->label) || g_str_has_prefix(toolkit, series));
}
