#include "triage/narrow.h"

#define SCREEN_LIMIT 9

typedef struct {
    Screen *screen;
    guint screens;
} Narrowing;

Verdict screen_rewrites(Screen *screen, const GPtrArray *rewrites)
{
    g_autoptr(Words) texts = rewrites_apply(screen->workspace, rewrites);

    return screen_try(screen, screen->workspace->reduction->invocation, texts);
}

static Verdict try_part(Narrowing *narrowing, const GPtrArray *rewrites)
{
    return narrowing->screens++ < SCREEN_LIMIT ? screen_rewrites(narrowing->screen, rewrites)
                                               : VERDICT_UNKNOWN;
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
static GPtrArray *drop_needless(Narrowing *narrowing, const GPtrArray *rewrites)
{
    GPtrArray *kept = slice(rewrites, 0, rewrites->len, false);

    for (guint i = kept->len; i-- > 0 && kept->len > 2;) {
        g_autoptr(GPtrArray) rest = slice(kept, i, i + 1, true);

        if (try_part(narrowing, rest) == VERDICT_GONE)
            g_ptr_array_remove_index(kept, i);
    }
    return kept;
}

/* The fewest of `rewrites` that cure, or NULL. A set that fails in another way is halved too: one
 * rewrite that does not compile may hide a cure. */
static GPtrArray *find_cure(Narrowing *narrowing, const GPtrArray *rewrites, Verdict verdict)
{
    /* The first are nearest to the culprit, so the smaller part is the likelier one. */
    guint middle = (rewrites->len + 2) / 3;

    if (verdict != VERDICT_GONE && verdict != VERDICT_OTHER)
        return NULL;
    for (guint side = 0; side < 2 && rewrites->len > 1; side++) {
        g_autoptr(GPtrArray) part = slice(rewrites, 0, middle, side == 1);
        GPtrArray *cure = find_cure(narrowing, part, try_part(narrowing, part));

        if (cure)
            return cure;
    }
    return verdict == VERDICT_GONE ? drop_needless(narrowing, rewrites) : NULL;
}

GPtrArray *narrow_down(Screen *screen, const GPtrArray *rewrites, Verdict verdict)
{
    return find_cure(&(Narrowing){screen}, rewrites, verdict);
}
