/* Work on several cores. A task is ordinary blocking code, which mostly waits for a compiler. */
#pragma once

#include <glib.h>

typedef void (*ParallelTask)(guint index, void *data);

/* Calls `task` for 0 to count - 1, in that order, `jobs` at a time, and waits for all. */
void parallel_for(guint count, guint jobs, ParallelTask task, void *data);

/* Lets `jobs` threads in at a time, so that tasks with tasks of their own share the same cores. */
typedef GAsyncQueue Gate;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Gate, g_async_queue_unref)

Gate *gate_new(guint jobs);

/* A NULL gate lets everyone in. */
void gate_enter(Gate *gate);
void gate_leave(Gate *gate);
