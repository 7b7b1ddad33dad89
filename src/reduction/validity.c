/* libclang objects to some code that nvcc takes, so only new objections count. */
#include "reduction/validity.h"

#include "reduction/front_end.h"

/* A larger source is mostly a library that is going to go anyway. */
#define SMALL_TOKENS 20000

struct Validity {
    Source *start;
    const char *standard;
    bool hides_errors; /* the compiler stops at the failure, without reading on */
    GMutex lock;
    Words *of_start; /* asked for when they are first needed */
    bool has_asked_about_start;
    Words *of_first_small;
};

static bool is_small(const Source *source)
{
    return source->count <= SMALL_TOKENS;
}

Validity *validity_new(const Outcome *failure, const Source *start, const char *standard)
{
    if (failure->stage == STAGE_PTXAS || failure->stage == STAGE_NVLINK)
        return NULL;

    Validity *validity = g_new(Validity, 1);
    *validity = (Validity){source_ref(start), standard,
                           failure->kind != OUTCOME_REJECT && failure->stage != STAGE_HOST};
    g_mutex_init(&validity->lock);
    return validity;
}

static const Words *objections_to_start(Validity *validity)
{
    if (!validity->has_asked_about_start)
        validity->of_start = front_end_objections(validity->start, validity->standard);
    validity->has_asked_about_start = true;
    return validity->of_start;
}

/* Where errors can hide, the user's code is held to the original from the first candidate on. All
 * else is held to the first small source. */
static bool is_tolerated(Validity *validity, const Source *candidate, const char *objection)
{
    bool is_strict = is_small(validity->start) ||
                     (validity->hides_errors && front_end_objects_to_user(objection));

    if (is_strict && objections_to_start(validity))
        return words_contain(validity->of_start, objection);
    return !is_small(candidate) || !validity->of_first_small ||
           words_contain(validity->of_first_small, objection);
}

bool validity_holds(Validity *validity, const Source *candidate)
{
    if (!is_small(candidate) && !validity->hides_errors)
        return true;

    g_autoptr(Words) objections = front_end_objections(candidate, validity->standard);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&validity->lock);

    for (guint i = 0; objections && i < objections->len; i++) {
        if (!is_tolerated(validity, candidate, words_at(objections, i))) {
            g_debug("libclang objects: %s", words_at(objections, i));
            return false;
        }
    }
    if (is_small(candidate) && !validity->of_first_small)
        validity->of_first_small = g_steal_pointer(&objections);
    return true;
}

void validity_free(Validity *validity)
{
    source_unref(validity->start);
    g_clear_pointer(&validity->of_start, g_ptr_array_unref);
    g_clear_pointer(&validity->of_first_small, g_ptr_array_unref);
    g_mutex_clear(&validity->lock);
    g_free(validity);
}
