/* A verification is a whole compile on one core, so each runs beside a search: that of short.cu
 * beside the reduction of the libraries, and that of repro.cu beside the last look at its edits. */
#include "reduction/closing.h"

#include "reduction/finish.h"
#include "reduction/routes.h"

/* The budget of that last look, in compiles of the original. */
#define REVIEW_COMPILES 1.5
/* Less than this is a few typedefs, not a library that the failure passes through. */
#define LIBRARY_TOKENS 60
#define SMALL_PTX_TOKENS 80

#define EDITABLE_ZONES (1 << ZONE_USER | 1 << ZONE_LIBRARY)

typedef struct {
    Context *context;
    Trial *trial;
    const Libraries *libraries;
    const Source *users_part, *first_ptx;
    bool needs_library;
    Source *last;
    const Source *unreviewed;
    Reproducer *repro, *short_repro, *ptx;
} Closing;

static void close_short(Closing *closing)
{
    g_autoptr(Reproducer) few =
        libraries_reproducer(closing->libraries, "short.cu", closing->users_part, false);
    g_autoptr(Reproducer) all =
        libraries_reproducer(closing->libraries, "short.cu", closing->users_part, true);

    if (finish_verify(closing->context, few))
        closing->short_repro = g_steal_pointer(&few);
    else if (!g_str_equal(few->text, all->text) && finish_verify(closing->context, all))
        closing->short_repro = g_steal_pointer(&all);
}

/* The PTX of the small source is often smaller than the remains of the large one. */
static void close_ptx(Closing *closing)
{
    Context *context = closing->context;
    const Source *best = closing->first_ptx;
    g_autofree char *text = NULL;

    if ((!best || source_size(best) > MAX(source_size(closing->last), SMALL_PTX_TOKENS)) &&
        !context_must_stop(context))
        outcome_free(trial_compile(closing->trial, closing->last, &text));

    g_autoptr(Source) ptx = text ? source_lex(LANGUAGE_PTX, text, "candidate.ptx") : NULL;
    g_autoptr(Source) reduced = ptx ? reduce_ptx(context, ptx, false, 0) : NULL;
    if (reduced && (!best || source_size(reduced) < source_size(best)))
        best = reduced;
    closing->ptx = best ? finish_ptx(context, best) : NULL;
}

static void verify(Closing *closing, const Source *source)
{
    g_clear_pointer(&closing->repro, reproducer_free);
    closing->repro = finish_source(closing->context, "repro.cu", source, closing->trial->plain);
}

/* The review seldom finds more, so where there is a core for it the verification does not wait. */
static void review_or_verify(guint index, void *data)
{
    Closing *closing = data;
    Context *context = closing->context;

    if (index == 1) {
        verify(closing, closing->unreviewed);
        return;
    }
    if (!context_must_stop(context))
        trial_review(closing->trial, &closing->last, EDITABLE_ZONES,
                     context_budget(context, REVIEW_COMPILES));
    if (context->result->failure->stage == STAGE_PTXAS)
        close_ptx(closing);
}

/* An error has come in behind the crash and stayed to the end, which is rare. The search goes back
 * to the smallest source that lacks it, and now every candidate is read. */
static void reduce_again_validly(Closing *closing)
{
    Trial *trial = closing->trial;
    const GPtrArray *uncut = closing->context->uncut;
    const Source *valid = closing->users_part;

    for (guint i = uncut->len; i > 0 && !validity_holds(trial->validity, valid); i--)
        valid = uncut->pdata[i - 1];
    g_debug("the result is not valid; going back to %u tokens", source_size(valid));
    search_memory_forget_failures(trial->memory);
    source_unref(closing->last);
    closing->last = source_ref(valid);
    trial_advance(trial, &closing->last, (SearchOptions){.zones = EDITABLE_ZONES});
}

static void close_repro(Closing *closing)
{
    Context *context = closing->context;
    guint tasks = MIN(context->options->jobs, 2);

    if (closing->needs_library && !context_must_stop(context))
        trial_try_strictness(closing->trial, closing->last);
    if (!context_must_stop(context))
        trial_advance(closing->trial, &closing->last, (SearchOptions){.zones = EDITABLE_ZONES});

    if (!context_must_stop(context) && !trial_tighten(closing->trial, closing->last))
        reduce_again_validly(closing);

    g_autoptr(Source) unreviewed = source_ref(closing->last);
    closing->unreviewed = unreviewed;
    parallel_for(tasks, tasks, review_or_verify, closing);
    if (tasks == 1 || closing->last != unreviewed)
        verify(closing, closing->last);
    trial_name_culprits(closing->trial, closing->last);
}

static void close_repro_or_short(guint index, void *data)
{
    if (index == 0)
        close_repro(data);
    else
        close_short(data);
}

bool close_reduction(Trial *trial, const Libraries *libraries, const Source *users_part,
                     const Source *ptx)
{
    Context *context = trial->context;
    Reduction *result = context->result;
    bool needs_library = source_zone_size(users_part, ZONE_LIBRARY) > LIBRARY_TOKENS;
    Closing closing = {
        context, trial, libraries, users_part, ptx, needs_library, source_ref(users_part)};

    parallel_for(needs_library && libraries ? 2 : 1, context->options->jobs, close_repro_or_short,
                 &closing);
    source_unref(closing.last);
    if (!closing.repro && closing.short_repro) {
        closing.repro = libraries_reproducer(libraries, "repro.cu", users_part, true);
        finish_verify(context, closing.repro);
    }
    g_clear_pointer(&result->ptx, reproducer_free);
    g_clear_pointer(&result->short_repro, reproducer_free);
    result->ptx = closing.ptx;
    result->short_repro = closing.short_repro;
    if (closing.repro)
        context_keep(context, closing.repro);
    return closing.repro != NULL;
}
