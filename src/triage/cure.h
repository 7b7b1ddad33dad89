/* From all the rewrites of a kind to the few that cure. `rewrites` is of Rewrite. */
#pragma once

#include "triage/rewrite.h"
#include "triage/screen.h"

Verdict screen_rewrites(Screen *screen, const GPtrArray *rewrites);

/* The fewest of `rewrites` that cure, borrowed; or NULL. `together` is the verdict on all of them.
 */
GPtrArray *find_cure(Screen *screen, const GPtrArray *rewrites, Verdict together);
