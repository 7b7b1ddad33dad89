#include "intake/probe.h"

#include "intake/database.h"
#include "intake/inputs.h"
#include "sys/parallel.h"
#include "sys/progress.h"
#include "sys/watchdog.h"

typedef struct {
    Invocation *invocation;
    Outcome *outcome;
    GError *error;
} Trial;

typedef struct {
    const GPtrArray *entries;
    const Words *extra_flags;
    const IntakeRequest *request;
    Trial *trials;
    gint finished;
} Probe;

static Invocation *invocation_of(const Probe *probe, guint index, GError **error)
{
    DatabaseEntry entry = *(const DatabaseEntry *)probe->entries->pdata[index];
    g_autoptr(Words) command = words_copy(entry.command);

    words_extend(command, probe->extra_flags);
    entry.command = command;

    g_autoptr(Invocation) invocation =
        database_entry_invocation(&entry, probe->request->cuda_root, error);
    return invocation && inputs_check(invocation, error) ? g_steal_pointer(&invocation) : NULL;
}

static void try_entry(guint index, void *data)
{
    Probe *probe = data;
    Trial *trial = &probe->trials[index];

    if (!interrupt_check(&trial->error))
        return;
    trial->invocation = invocation_of(probe, index, &trial->error);
    if (trial->invocation)
        trial->outcome =
            compile_outcome(trial->invocation, &probe->request->compile, &trial->error);
    if (trial->outcome && trial->outcome->kind == OUTCOME_UNKNOWN)
        error_set(&trial->error, ERROR_MACHINE, "%s", trial->outcome->message);
    progress_update("looking for the command that fails: %d of %u tried",
                    g_atomic_int_add(&probe->finished, 1) + 1, probe->entries->len);
}

static void take_failures(const Probe *probe, bool rejections, GPtrArray *failing)
{
    for (guint i = 0; i < probe->entries->len; i++) {
        Trial *trial = &probe->trials[i];
        const DatabaseEntry *entry = probe->entries->pdata[i];

        if (trial->error || trial->outcome->kind == OUTCOME_COMPILES ||
            (trial->outcome->kind == OUTCOME_REJECT) != rejections)
            continue;

        g_autofree char *headline =
            outcome_headline(trial->outcome, trial->invocation->toolkit->version);
        progress_note("%s: %s", entry->file, headline);
        g_ptr_array_add(failing, g_steal_pointer(&trial->invocation));
    }
}

static bool account_for_untried(const Probe *probe, bool some_fail, GError **error)
{
    for (guint i = 0; i < probe->entries->len; i++) {
        const GError *cause = probe->trials[i].error;
        const DatabaseEntry *entry = probe->entries->pdata[i];

        if (cause && !some_fail)
            return error_set(error, cause->code, "could not try %s: %s", entry->file,
                             cause->message);
        if (cause)
            progress_note("could not try %s: %s", entry->file, cause->message);
    }
    return true;
}

static bool try_all(Probe *probe, GPtrArray *failing, GError **error)
{
    g_autofree Trial *trials = probe->trials = g_new0(Trial, probe->entries->len);

    parallel_for(probe->entries->len, MAX(probe->request->jobs, 1), try_entry, probe);
    take_failures(probe, false, failing);
    take_failures(probe, true, failing);

    bool answered = interrupt_check(error) && account_for_untried(probe, failing->len > 0, error);
    for (guint i = 0; i < probe->entries->len; i++) {
        g_clear_pointer(&trials[i].invocation, invocation_free);
        g_clear_pointer(&trials[i].outcome, outcome_free);
        g_clear_error(&trials[i].error);
    }
    return answered;
}

GPtrArray *probe_entries(const GPtrArray *entries, const Words *extra_flags,
                         const IntakeRequest *request, GError **error)
{
    g_autoptr(GPtrArray) failing = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free);
    Probe probe = {entries, extra_flags, request};

    if (entries->len != 1)
        return try_all(&probe, failing, error) ? g_steal_pointer(&failing) : NULL;

    Invocation *only = invocation_of(&probe, 0, error);
    if (!only)
        return NULL;
    g_ptr_array_add(failing, only);
    return g_steal_pointer(&failing);
}
