/* How much compiling a step of triage has done. While that is little, it looks for the best answer;
 * after that, for any answer; and in the end it gives up. All is in CPU time, which a busy machine
 * does not change. */
#pragma once

#include "reduction/reduction.h"

typedef struct {
    double limit_seconds;
    bool is_costly; /* see compiles_are_costly */
    gint spent_ms;
} Effort;

/* Whether the original takes so long that each further compile of it must earn its place. */
bool compiles_are_costly(const Reduction *reduction);

/* With a limit of that many compiles of the original; but some minutes, where those are quick. */
Effort effort_of(const Reduction *reduction, guint compiles);

/* Any thread may call these. */
void effort_spend(Effort *effort, const Outcome *outcome);
bool effort_is_little(const Effort *effort);
bool effort_is_used_up(const Effort *effort);
