#include "sys/parallel.h"

typedef struct {
    ParallelTask task;
    void *data;
    guint count;
    gint next;
} Queue;

static void *work(void *data)
{
    Queue *queue = data;

    for (guint index; (index = g_atomic_int_add(&queue->next, 1)) < queue->count;)
        queue->task(index, queue->data);
    return NULL;
}

void parallel_for(guint count, guint jobs, ParallelTask task, void *data)
{
    Queue queue = {task, data, count, 0};
    g_autoptr(GPtrArray) threads = g_ptr_array_new();

    for (guint i = 1; i < MIN(jobs, count); i++)
        g_ptr_array_add(threads, g_thread_new("worker", work, &queue));
    work(&queue);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
}

Gate *gate_new(guint jobs)
{
    Gate *gate = g_async_queue_new();

    while (jobs-- > 0)
        gate_leave(gate);
    return gate;
}

void gate_enter(Gate *gate)
{
    if (gate)
        g_async_queue_pop(gate);
}

void gate_leave(Gate *gate)
{
    if (gate)
        g_async_queue_push(gate, gate);
}
