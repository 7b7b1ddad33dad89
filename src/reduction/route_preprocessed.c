/* A large source is narrowed to the place of the failure first. Then the user's code is reduced,
 * with the libraries only swept behind it: most of a library goes that way, and what is left then
 * is the reproducer for the library's maintainers. */
#include "reduction/routes.h"

#include "reduction/closing.h"
#include "reduction/invocations.h"
#include "reduction/locate.h"
#include "reduction/narrow.h"
#include "reduction/places.h"

/* These leave every surviving token where the user wrote it. */
#define DELETING_PASSES "focus libraries uninstantiated unused declarations statements bodies"
/* Budgets, in compiles of the original: these steps only prepare the way. */
#define DELETING_COMPILES 6
#define USER_COMPILES 3
#define USER_PATIENCE 20
#define USER_LEAST_GAIN 0.01

static Source *reduce_users_part(Trial *trial, const Source *start)
{
    Context *context = trial->context;
    Source *source = source_ref(start);
    const guint users = 1 << ZONE_USER;

    if (!context->options->skips_needed) {
        trial_advance(trial, &source,
                      (SearchOptions){.zones = users,
                                      .only_passes = DELETING_PASSES,
                                      .max_seconds = context_budget(context, DELETING_COMPILES)});
        places_note_needed(context, source, 0);
    }
    /* While a library makes each compile dear, polishing can wait. */
    trial_advance(trial, &source,
                  (SearchOptions){.zones = users,
                                  .patience = USER_PATIENCE,
                                  .least_gain = USER_LEAST_GAIN,
                                  .max_seconds = context_budget(context, USER_COMPILES)});
    return source;
}

static RouteResult reduce_isolated(Trial *trial, Isolated *isolated, const Source *start)
{
    Context *context = trial->context;
    g_autoptr(Source) remains = NULL;

    g_ptr_array_set_size(context->uncut, 0);
    g_ptr_array_add(context->uncut, source_ref(start));
    g_clear_pointer(&context->facts, facts_unref);
    context->facts = facts_ref(isolated->facts);
    locate_say_rejection(context, start);

    g_autoptr(Source) located = locate_by_clues(context, isolated, start, &remains);
    places_note_needed(context, located, TOKEN_SUSPECT);
    search_memory_take_facts(trial->memory, located, facts_ref(isolated->facts));

    g_autoptr(Source) narrowed = narrow(trial, located);
    g_autoptr(Source) source = reduce_users_part(trial, narrowed);
    trial->libraries = NULL;
    return close_reduction(trial, isolated->libraries, source, remains) ? ROUTE_DONE
                                                                        : ROUTE_UNCONFIRMED;
}

RouteResult route_preprocessed(Context *context)
{
    g_autoptr(Shortcut) shortcut = shortcut_from_preprocessed(context->original);

    if (!shortcut)
        return ROUTE_NOT_TAKEN;

    g_autoptr(Invocation) plain = invocation_for_repro(context);
    g_auto(Trial) trial = {context, plain, "repro.cu", shortcut, .is_main = true};
    g_autoptr(Isolated) isolated = isolate(&trial);
    GError *error = NULL;

    trial.libraries = isolated ? isolated->libraries : NULL;

    g_autoptr(Source) start =
        isolated ? trial_begin(&trial, isolated->source, isolated->outcome, &error) : NULL;

    if (error)
        context_trouble(context, error);
    return start ? reduce_isolated(&trial, isolated, start) : ROUTE_NOT_TAKEN;
}
