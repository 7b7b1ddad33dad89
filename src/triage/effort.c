#include "triage/effort.h"

#define COSTLY_SECONDS 6
#define LITTLE_SECONDS 40
#define LEAST_LIMIT_SECONDS 120

bool compiles_are_costly(const Reduction *reduction)
{
    return outcome_cost(reduction->failure) >= COSTLY_SECONDS;
}

Effort effort_of(const Reduction *reduction, guint compiles)
{
    return (Effort){MAX(compiles * outcome_cost(reduction->failure), LEAST_LIMIT_SECONDS),
                    compiles_are_costly(reduction)};
}

void effort_spend(Effort *effort, const Outcome *outcome)
{
    g_atomic_int_add(&effort->spent_ms, (gint)(1000 * outcome_cost(outcome)));
}

static double spent_seconds(const Effort *effort)
{
    return g_atomic_int_get(&effort->spent_ms) / 1000.0;
}

bool effort_is_little(const Effort *effort)
{
    return !effort->is_costly && spent_seconds(effort) < LITTLE_SECONDS;
}

bool effort_is_used_up(const Effort *effort)
{
    return spent_seconds(effort) >= effort->limit_seconds;
}
