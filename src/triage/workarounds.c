/* Looks for the smallest change that makes the user's command compile. Most kinds do not help, so
 * all the rewrites of a kind are first screened together, in one compile that goes no further than
 * the failing stage and architecture. Only a kind that passes is halved down to the rewrites that
 * matter, and only what is left of it is compiled with the whole command. Kinds are begun in their
 * order, for as long as another workaround is worth its cost. */
#include "triage/steps.h"

#include "sys/parallel.h"
#include "sys/progress.h"
#include "sys/watchdog.h"
#include "triage/flag_kinds.h"
#include "triage/patch.h"
#include "triage/screen.h"
#include "triage/sites.h"

#define REWRITES_PER_KIND 12
#define SCREENS_PER_KIND 10
#define PATCHES_WANTED 2
/* In compiles of the original. */
#define EFFORT_LIMIT 20

#define STAGES(stage) (1U << (stage))
#define OPTIMISER (1U << 31) /* the part of cicc that -O levels switch off */
#define ANY_STAGE G_MAXUINT
/* cicc and NVRTC are both. */
#define FRONT_END                                                                                  \
    (~(OPTIMISER | STAGES(STAGE_PTXAS) | STAGES(STAGE_FATBINARY) | STAGES(STAGE_NVLINK)))
#define BACK_END (~(STAGES(STAGE_PREPROCESS) | STAGES(STAGE_CUDAFE) | STAGES(STAGE_HOST)))

typedef struct {
    const char *name;
    guint stages;
    Proposer propose_rewrites;
    Reach reach;
    FlagProposer propose_flags;
} Kind;

static const Kind kinds[] = {
#define SOURCE_KIND(name, function, stages, reach) {name, stages, function, reach},
#define FLAG_KIND(name, function, stages) {name, stages, .propose_flags = (function)},
#include "triage/workarounds.def"
};

/* The search within one kind. */
typedef struct {
    const Kind *kind;
    GPtrArray *rewrites; /* of Rewrite, or NULL */
    GPtrArray *changes;  /* of FlagChange, or NULL */
    Verdict together;    /* of all the rewrites at once */
    guint screens;
    Workaround *found;
    GError *error;
} Lead;

typedef struct {
    const Workspace *workspace;
    Words *unchanged; /* the text of each file */
    Screen screen;
    Lead leads[G_N_ELEMENTS(kinds)];
    gint patches, found; /* counted as they come in */
} Hunt;

static Verdict screen_rewrites(Hunt *hunt, Lead *lead, const GPtrArray *rewrites)
{
    if (lead->screens++ >= SCREENS_PER_KIND)
        return VERDICT_UNKNOWN;

    g_autoptr(Words) texts = rewrites_apply(hunt->workspace, rewrites);
    return screen_try(&hunt->screen, hunt->workspace->reduction->invocation, texts);
}

/* A workaround with its kind and resources, if the whole command compiles those texts. */
static Workaround *verify(Hunt *hunt, const Lead *lead, const Invocation *invocation,
                          const Words *texts)
{
    Workaround workaround = {lead->kind->name};

    if (!screen_verify(&hunt->screen, invocation, texts, &workaround.resources))
        return NULL;
    g_atomic_int_inc(&hunt->found);
    return g_memdup(&workaround, sizeof workaround);
}

/* Once compiles have cost much, one workaround is enough: but a patch is better than a flag, which
 * touches all the code. */
static bool is_wanted(const Hunt *hunt, const Kind *kind)
{
    const Effort *effort = &hunt->screen.effort;

    if (interrupt_pending())
        return false;
    if (kind->propose_flags)
        return effort_is_little(effort) || g_atomic_int_get(&hunt->found) == 0;
    return !effort_is_used_up(effort) &&
           g_atomic_int_get(&hunt->patches) < (effort_is_little(effort) ? PATCHES_WANTED : 1);
}

static void try_flag_changes(Hunt *hunt, Lead *lead)
{
    for (guint i = 0; i < lead->changes->len && !lead->found && is_wanted(hunt, lead->kind); i++) {
        const FlagChange *change = lead->changes->pdata[i];

        if (screen_try(&hunt->screen, change->invocation, hunt->unchanged) == VERDICT_GONE)
            lead->found = verify(hunt, lead, change->invocation, hunt->unchanged);
        if (lead->found) {
            lead->found->description = g_strdup(change->description);
            lead->found->args = invocation_flag_words(change->invocation, 0);
        }
    }
}

/* Borrows the elements: those from `start` up to `end`, or with `outside`, all the others. */
static GPtrArray *slice(const GPtrArray *all, guint start, guint end, bool outside)
{
    GPtrArray *part = g_ptr_array_new();

    for (guint i = 0; i < all->len; i++)
        if ((i >= start && i < end) != outside)
            g_ptr_array_add(part, all->pdata[i]);
    return part;
}

/* For rewrites that cure only together, as where one bug is met in two places. */
static GPtrArray *drop_needless(Hunt *hunt, Lead *lead, const GPtrArray *rewrites)
{
    GPtrArray *kept = slice(rewrites, 0, rewrites->len, false);

    for (guint i = kept->len; i-- > 0 && kept->len > 2;) {
        g_autoptr(GPtrArray) rest = slice(kept, i, i + 1, true);

        if (screen_rewrites(hunt, lead, rest) == VERDICT_GONE)
            g_ptr_array_remove_index(kept, i);
    }
    return kept;
}

/* The fewest of `rewrites` that cure, or NULL. A set that fails in another way is halved too: one
 * rewrite that does not compile may hide a cure. */
static GPtrArray *narrow_down(Hunt *hunt, Lead *lead, const GPtrArray *rewrites, Verdict verdict)
{
    /* The first are nearest to the culprit, so the smaller part is the likelier one. */
    guint middle = (rewrites->len + 2) / 3;

    if (verdict != VERDICT_GONE && verdict != VERDICT_OTHER)
        return NULL;
    for (guint side = 0; side < 2 && rewrites->len > 1; side++) {
        g_autoptr(GPtrArray) part = slice(rewrites, 0, middle, side == 1);
        GPtrArray *cure = narrow_down(hunt, lead, part, screen_rewrites(hunt, lead, part));

        if (cure)
            return cure;
    }
    return verdict == VERDICT_GONE ? drop_needless(hunt, lead, rewrites) : NULL;
}

static void offer_patch(Hunt *hunt, Lead *lead, const GPtrArray *rewrites)
{
    const Rewrite *first = rewrites->pdata[0];
    g_autoptr(Words) texts = rewrites_apply(hunt->workspace, rewrites);
    g_autoptr(Words) descriptions = words_new();

    lead->found = verify(hunt, lead, hunt->workspace->reduction->invocation, texts);
    if (!lead->found)
        return;
    for (guint i = 0; i < rewrites->len; i++)
        words_add_unique(descriptions, ((const Rewrite *)rewrites->pdata[i])->description);
    lead->found->description = words_join(descriptions, "; ");
    lead->found->place = place_new(first->file->path, first->line);
    if (patch_make(hunt->workspace, texts, lead->found, &lead->error))
        g_atomic_int_inc(&hunt->patches);
    else
        g_clear_pointer(&lead->found, workaround_free);
}

static void find_patch(Hunt *hunt, Lead *lead)
{
    g_autoptr(GPtrArray) cure = narrow_down(hunt, lead, lead->rewrites, lead->together);

    progress_update("checking a workaround: %s", lead->kind->name);
    if (cure)
        offer_patch(hunt, lead, cure);
    /* Another architecture may meet the bug in other places. */
    if (cure && !lead->found && !lead->error && lead->together == VERDICT_GONE &&
        cure->len < lead->rewrites->len)
        offer_patch(hunt, lead, lead->rewrites);
}

static void follow_lead(guint index, void *data)
{
    Hunt *hunt = data;
    Lead *lead = &hunt->leads[index];

    if (!is_wanted(hunt, lead->kind))
        return;
    progress_update("looking for a workaround: %s", lead->kind->name);
    if (lead->changes) {
        try_flag_changes(hunt, lead);
    } else if (lead->rewrites && lead->rewrites->len > 0) {
        lead->together = screen_rewrites(hunt, lead, lead->rewrites);
        if (lead->together == VERDICT_GONE)
            find_patch(hunt, lead);
    }
}

/* The last resort, as it seldom pays: a kind whose rewrites together failed in another way. */
static void follow_doubtful_lead(guint index, void *data)
{
    Hunt *hunt = data;
    Lead *lead = &hunt->leads[index];

    if (lead->together == VERDICT_OTHER && g_atomic_int_get(&hunt->patches) == 0 &&
        is_wanted(hunt, lead->kind))
        find_patch(hunt, lead);
}

/* A failure that goes at a lower level lies in the optimiser, which never sees how code is spelt.
 */
static guint stages_to_sway(const Outcome *failure, const Triage *known)
{
    bool is_optimisers = failure->stage == STAGE_CICC && trials_have(known->levels, TRIAL_COMPILES);

    return is_optimisers ? OPTIMISER : STAGES(failure->stage);
}

static void open_leads(Hunt *hunt, const Triage *known)
{
    g_autoptr(GArray) near = sites_find(hunt->workspace, REACH_NEAR);
    g_autoptr(GArray) anywhere = sites_find(hunt->workspace, REACH_ANYWHERE);

    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        const Kind *kind = &kinds[i];
        Lead *lead = &hunt->leads[i];

        *lead = (Lead){kind, .together = VERDICT_UNKNOWN};
        if (!(kind->stages & stages_to_sway(hunt->workspace->reduction->failure, known)))
            continue;
        if (kind->propose_flags) {
            lead->changes = flag_changes_new();
            kind->propose_flags(hunt->workspace, known, lead->changes);
        } else {
            lead->rewrites = sites_propose(kind->reach == REACH_NEAR ? near : anywhere,
                                           kind->propose_rewrites, REWRITES_PER_KIND);
        }
    }
}

/* Kinds that ran side by side may have found more patches than are wanted; the first ones count. */
static void close_leads(Hunt *hunt, Triage *result, Words *notes)
{
    guint patches = 0;

    for (guint i = 0; i < G_N_ELEMENTS(kinds); i++) {
        Lead *lead = &hunt->leads[i];

        g_debug("%s: %u screens", lead->kind->name, lead->screens);
        if (lead->found && lead->found->patch && ++patches > PATCHES_WANTED)
            workaround_free(lead->found);
        else if (lead->found)
            g_ptr_array_add(result->workarounds, lead->found);
        if (lead->error && !interrupt_pending())
            words_addf(notes, "a workaround was found, but %s", lead->error->message);
        g_clear_error(&lead->error);
        g_clear_pointer(&lead->rewrites, g_ptr_array_unref);
        g_clear_pointer(&lead->changes, g_ptr_array_unref);
    }
}

/* The sort is stable, so the table's order holds among those that spill alike. */
static int compare_spills(const void *a, const void *b)
{
    guint one = (*(const Workaround *const *)a)->resources.spill_bytes;
    guint other = (*(const Workaround *const *)b)->resources.spill_bytes;

    return (one > other) - (one < other);
}

void find_workarounds(const Workspace *workspace, Triage *result, Words *notes)
{
    g_autoptr(Words) unchanged = workspace_texts(workspace);
    Hunt hunt = {workspace, unchanged, {workspace, effort_of(workspace->reduction, EFFORT_LIMIT)}};

    progress_update("looking for a workaround");
    if (!screen_prepare(&hunt.screen, unchanged)) {
        result->workarounds_cut = interrupt_pending();
        if (!interrupt_pending())
            words_add(notes, "no workarounds were tried: a copy of the files does not fail as the "
                             "originals do");
        return;
    }
    open_leads(&hunt, result);
    parallel_for(G_N_ELEMENTS(kinds), workspace->options->jobs, follow_lead, &hunt);
    parallel_for(G_N_ELEMENTS(kinds), workspace->options->jobs, follow_doubtful_lead, &hunt);
    if (hunt.patches == 0 && effort_is_used_up(&hunt.screen.effort))
        words_add(notes, "the search for a patch was given up, as its compiles took too long");
    close_leads(&hunt, result, notes);
    g_ptr_array_sort(result->workarounds, compare_spills);
    result->workarounds_cut = interrupt_pending() || effort_is_used_up(&hunt.screen.effort);
    for (guint i = 0; workspace->options->on_workaround && i < result->workarounds->len; i++)
        workspace->options->on_workaround(result->workarounds->pdata[i], workspace->options->data);
}

void workaround_free(Workaround *workaround)
{
    g_clear_pointer(&workaround->args, g_ptr_array_unref);
    g_clear_pointer(&workaround->place, place_free);
    g_free(workaround->patch_directory);
    g_free(workaround->patch);
    g_free(workaround->description);
    g_free(workaround);
}
