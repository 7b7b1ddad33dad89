/* Each group that cannot go is halved, the largest groups first, so a search that is cut short has
 * made the largest gains. */
#include "judge/minimise.h"

#include "reducer/source.h"
#include "sys/watchdog.h"

typedef struct {
    bool *kept;
    HoldsWith holds;
    void *data;
    const Budget *budget;
} Minimising;

static bool can_go(const Minimising *work, Span group)
{
    if (interrupt_pending() || budget_is_spent(work->budget))
        return false;
    memset(work->kept + group.start, false, span_length(group));
    if (work->holds(work->kept, work->data))
        return true;
    memset(work->kept + group.start, true, span_length(group));
    return false;
}

bool *minimise(guint count, bool may_keep_none, HoldsWith holds, void *data, const Budget *budget)
{
    Minimising work = {memset(g_new(bool, count + 1), true, count + 1), holds, data, budget};
    g_autoptr(GArray) needed =
        g_array_new(false, false, sizeof(Span)); /* each has an item that is */
    Span all = {0, count};

    if (count > 0 && !(may_keep_none && can_go(&work, all)))
        g_array_append_val(needed, all);
    for (guint i = 0; i < needed->len; i++) {
        Span group = g_array_index(needed, Span, i);
        guint middle = group.start + span_length(group) / 2;
        Span earlier = {group.start, middle}, later = {middle, group.end};

        if (span_length(group) == 1)
            continue;

        bool later_went = can_go(&work, later);
        if (!later_went)
            g_array_append_val(needed, later);
        if (later_went || !can_go(&work, earlier))
            g_array_append_val(needed, earlier);
    }
    return work.kept;
}
