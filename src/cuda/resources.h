/* Disk space and `ulimit`s. A compiler that runs out of either often dies without a word. */
#pragma once

#include "cuda/outcome.h"
#include "cuda/problem.h"

/* NULL when compilers have room in `folder`. */
Problem *resources_disk_problem(const char *folder);

/* The shortage that explains `failure`, or NULL. */
Problem *resources_explain(const Outcome *failure);

/* Adds every limit that is low enough to break an ordinary compile. */
void resources_add_low_limits(Problems *problems);

/* The limits that are tighter than a usual shell's, as "ulimit -v 600000". */
Words *resources_limits_in_force(void);
