/* From all the rewrites of a kind to the few that cure. */
#pragma once

#include "triage/rewrite.h"
#include "triage/screen.h"

/* `rewrites` is of Rewrite. */
Verdict screen_rewrites(Screen *screen, const GPtrArray *rewrites);

/* The fewest of `rewrites` that cure, borrowed; or NULL. `verdict` is theirs together. */
GPtrArray *narrow_down(Screen *screen, const GPtrArray *rewrites, Verdict verdict);
