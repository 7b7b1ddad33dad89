/* Delta debugging for a list of anything: flags, names, rewrites, pieces of a file. */
#pragma once

#include "judge/budget.h"

/* Whether what is wanted still holds with only the items for which `kept` is set. Each call that
 * returns true is for fewer items than the last that did. */
typedef bool (*HoldsWith)(const bool *kept, void *data);

/* Returns a flag for each of `count` items, which is clear for those that can go. It must hold with
 * all of them. With `may_keep_none` that is tried first. Later items go before earlier ones. A
 * signal or a spent `budget`, which may be NULL, ends it with the best so far. */
bool *minimise(guint count, bool may_keep_none, HoldsWith holds, void *data, const Budget *budget);
