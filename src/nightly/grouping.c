/* Sorts failures into groups, each of which is one bug.
 *
 * Every segmentation fault in ptxas has the same signature, so crashes are told apart by their
 * stacks. But a stack means something only within one build of the compiler. What ties two builds
 * together is a kernel that fails alike on both: its group learns the stack on the other build, and
 * other kernels then join by that stack. */
#include "judge/judge.h"
#include "nightly/history.h"

typedef struct {
    Night *night;
    GHashTable *by_signature; /* to an array of Group */
} Sorter;

Group *group_new(const char *id, Outcome *failure, const char *first_seen)
{
    Group *group = g_new(Group, 1);

    *group = (Group){
        .id = g_strdup(id),
        .failure = failure,
        .sightings = json_array(),
        .first_seen = g_strdup(first_seen),
        .members = g_ptr_array_new(),
        .departed = g_ptr_array_new(),
        .status = STATUS_PASS,
    };
    return group;
}

void group_free(Group *group)
{
    g_free(group->id);
    outcome_free(group->failure);
    json_decref(group->sightings);
    g_free(group->first_seen);
    g_ptr_array_unref(group->members);
    g_ptr_array_unref(group->departed);
    g_free(group);
}

Group *night_find_group(const Night *night, const char *id)
{
    for (guint i = 0; id && i < night->groups->len; i++)
        if (g_str_equal(((const Group *)night->groups->pdata[i])->id, id))
            return night->groups->pdata[i];
    return NULL;
}

static GPtrArray *groups_like(const Sorter *sorter, const Outcome *failure)
{
    GPtrArray *groups = g_hash_table_lookup(sorter->by_signature, failure->signature);

    if (!groups) {
        groups = g_ptr_array_new();
        g_hash_table_insert(sorter->by_signature, failure->signature, groups);
    }
    return groups;
}

/* The group's own failure, with the kind, stage and signature of the cell's. A kernel may have
 * further errors and still share its first with the group. */
static Outcome seen_beside(const Group *group, const Cell *cell)
{
    const Outcome *outcome = cell->result->outcome;
    Outcome seen = *group->failure;

    seen.kind = outcome->kind;
    seen.stage = outcome->stage;
    seen.signature = outcome->signature;
    seen.stack = outcome->stack;
    return seen;
}

static bool fails_alike(const Group *group, const Cell *cell)
{
    Outcome seen = seen_beside(group, cell);

    return outcomes_are_alike(group->failure, &seen);
}

static bool matches_a_sighting(const Group *group, const Cell *cell)
{
    Outcome seen = seen_beside(group, cell);
    Outcome wanted = *group->failure;

    for (size_t i = 0; i < json_array_size(group->sightings); i++) {
        const json_t *sighting = json_array_get(group->sightings, i);

        wanted.stack = (char *)json_get_text(sighting, "stack");
        if ((!wanted.stack || !seen.stack ||
             g_strcmp0(json_get_text(sighting, "build"), cell->column->build) == 0) &&
            outcomes_are_same(&wanted, &seen))
            return true;
    }
    return false;
}

static bool fits(const Group *group, const char *build, const Cell *cell)
{
    if (g_strcmp0(build, cell->column->build) == 0)
        return matches_a_sighting(group, cell);
    return fails_alike(group, cell);
}

/* The group that this kernel failed in on an earlier night, if it still fits. */
static Group *group_from_history(const Sorter *sorter, const Cell *cell)
{
    const json_t *earlier = history_cells(sorter->night, cell->kernel);
    const GPtrArray *groups = groups_like(sorter, cell->result->outcome);
    Group *found = NULL;

    for (size_t i = 0; i < json_array_size(earlier); i++) {
        const json_t *old = json_array_get(earlier, i);

        for (guint j = 0; j < groups->len; j++) {
            Group *group = groups->pdata[j];

            if (g_strcmp0(json_get_text(old, "group"), group->id) != 0 ||
                !g_str_equal(json_get_text(old, "variant"), cell->variant) ||
                !fits(group, json_get_text(old, "build"), cell))
                continue;
            if (cell_was(cell, old))
                return group;
            found = found ? found : group;
        }
        /* On this very build it has crashed otherwise, so other builds say nothing about it. */
        if (json_object_get(old, "group") && cell_was(cell, old) &&
            g_strcmp0(json_get_text(old, "build"), cell->column->build) == 0)
            return NULL;
    }
    return found;
}

static Group *group_by_sighting(const Sorter *sorter, const Cell *cell)
{
    const GPtrArray *groups = groups_like(sorter, cell->result->outcome);

    for (guint i = 0; i < groups->len; i++)
        if (matches_a_sighting(groups->pdata[i], cell))
            return groups->pdata[i];
    return NULL;
}

/* The group that this kernel is in tonight on another toolkit. Its cells stand together. */
static Group *group_from_siblings(const Night *night, guint index)
{
    const Cell *cell = night->cells->pdata[index];

    while (index > 0 && ((const Cell *)night->cells->pdata[index - 1])->kernel == cell->kernel)
        index--;
    for (; index < night->cells->len; index++) {
        const Cell *other = night->cells->pdata[index];

        if (other->kernel != cell->kernel)
            break;
        if (other->group && g_str_equal(other->variant, cell->variant) &&
            fails_alike(other->group, cell))
            return other->group;
    }
    return NULL;
}

static void join(Cell *cell, Group *group)
{
    const char *stack = cell->result->outcome->stack;
    g_autoptr(json_t) sighting =
        stack ? json_pack("{s:s, s:s}", "build", cell->column->build, "stack", stack)
              : json_object();

    cell->group = group;
    /* A sighting without a stack matches every crash, so it serves only while there is no other. */
    if (!stack && json_array_size(group->sightings) > 0)
        return;
    if (json_object_size(json_array_get(group->sightings, 0)) == 0)
        json_array_clear(group->sightings);
    for (size_t i = 0; i < json_array_size(group->sightings); i++)
        if (json_equal(json_array_get(group->sightings, i), sighting))
            return;
    json_array_append(group->sightings, sighting);
}

static Group *found_group(Sorter *sorter, const Cell *cell)
{
    Night *night = sorter->night;
    const Outcome *outcome = cell->result->outcome;
    g_autoptr(json_t) shared = identity_to_json(outcome);
    g_autoptr(Words) parts = words_of(outcome->signature, outcome->stack, NULL);
    g_autofree char *stage =
        g_strndup(stage_name(outcome->stage), strcspn(stage_name(outcome->stage), "+"));
    g_autofree char *id = NULL;

    do {
        g_autofree char *digest = digest_of_words(parts);

        g_free(id);
        id = g_strdup_printf("%s-%s-%.6s", stage, outcome_kind_name(outcome->kind), digest);
        words_add(parts, "again");
    } while (night_find_group(night, id));

    Group *group = group_new(id, identity_from_json(shared), night->date);
    g_ptr_array_add(night->groups, group);
    g_ptr_array_add(groups_like(sorter, group->failure), group);
    return group;
}

static bool needs_group(const Cell *cell)
{
    return cell->result && result_fails(cell->result) && !cell->group;
}

/* Each crash that joins may bring a stack that lets others join. */
static void spread(const Sorter *sorter)
{
    const Night *night = sorter->night;

    for (bool joined = true; joined;) {
        joined = false;
        for (guint i = 0; i < night->cells->len; i++) {
            Cell *cell = night->cells->pdata[i];

            if (!needs_group(cell) || !cell->result->outcome->stack)
                continue;

            Group *group = group_by_sighting(sorter, cell);
            group = group ? group : group_from_siblings(night, i);
            if (group)
                join(cell, group);
            joined |= group != NULL;
        }
    }
}

void night_group(Night *night)
{
    g_autoptr(GHashTable) by_signature =
        g_hash_table_new_full(g_str_hash, g_str_equal, NULL, (GDestroyNotify)g_ptr_array_unref);
    Sorter sorter = {night, by_signature};

    for (guint i = 0; i < night->groups->len; i++) {
        Group *group = night->groups->pdata[i];

        g_ptr_array_add(groups_like(&sorter, group->failure), group);
    }
    for (guint i = 0; i < night->cells->len; i++) {
        Cell *cell = night->cells->pdata[i];
        Group *group = needs_group(cell) ? group_from_history(&sorter, cell) : NULL;

        if (group)
            join(cell, group);
    }
    spread(&sorter);
    for (guint i = 0; i < night->cells->len; i++) {
        Cell *cell = night->cells->pdata[i];

        if (needs_group(cell)) {
            Group *group = group_by_sighting(&sorter, cell);

            join(cell, group ? group : found_group(&sorter, cell));
            if (cell->result->outcome->stack)
                spread(&sorter);
        }
        if (cell->group)
            g_ptr_array_add(cell->group->members, cell);
    }
}
