/* Work on several cores. A task is ordinary blocking code, which mostly waits for a compiler. */
#pragma once

#include <glib.h>

typedef void (*ParallelTask)(guint index, void *data);

/* Calls `task` for 0 to count - 1, in that order, `jobs` at a time, and waits for all. */
void parallel_for(guint count, guint jobs, ParallelTask task, void *data);
