/* libclang objects to some code that nvcc takes, so only new objections count. It reads a large
 * source about as slowly as the compiler does, and what a crash hides mostly lies behind it and is
 * soon deleted. So it is cheaper to look once and, now and then, to start again. */
#include "reduction/validity.h"

/* A larger source is mostly a library that is going to go anyway. */
#define SMALL_TOKENS LARGE_TOKENS
/* Where the compiler has checked it all, only what may be the result needs a second opinion. */
#define TINY_TOKENS 1000

struct Validity {
    Source *start;
    FrontEnd *front_end;
    guint small_tokens;
    bool hides_errors; /* the compiler stops at the failure, without reading on */
    bool is_tight;
    GMutex lock;
    Words *of_start; /* asked for when they are first needed */
    bool has_asked_about_start;
    Words *of_first_small;
};

static bool is_small(const Validity *validity, const Source *source)
{
    return source->count <= validity->small_tokens;
}

Validity *validity_new(const Context *context, const Source *start)
{
    const Outcome *failure = context->result->failure;
    bool is_checked = context->is_behind_front_end;

    if (failure->stage == STAGE_PTXAS || failure->stage == STAGE_TILEIRAS ||
        failure->stage == STAGE_NVLINK)
        return NULL;

    Validity *validity = g_new(Validity, 1);
    *validity =
        (Validity){source_ref(start), context->front_end, is_checked ? TINY_TOKENS : SMALL_TOKENS,
                   !is_checked && failure->kind != OUTCOME_REJECT && failure->stage != STAGE_HOST};
    g_mutex_init(&validity->lock);
    return validity;
}

static const Words *objections_to_start(Validity *validity)
{
    if (!validity->has_asked_about_start)
        validity->of_start =
            front_end_objections(validity->front_end, validity->start, validity->hides_errors);
    validity->has_asked_about_start = true;
    return validity->of_start;
}

/* Until it is tightened, a large start's candidates are held to the first small one. */
static bool is_tolerated(Validity *validity, const Source *candidate, const char *objection)
{
    bool is_strict = is_small(validity, validity->start) || validity->is_tight;

    if (is_strict && objections_to_start(validity))
        return words_contain(validity->of_start, objection);
    return !is_small(validity, candidate) || !validity->of_first_small ||
           words_contain(validity->of_first_small, objection);
}

bool validity_holds(Validity *validity, const Source *candidate)
{
    if (!is_small(validity, candidate) && !validity->is_tight)
        return true;

    g_autoptr(Words) objections =
        front_end_objections(validity->front_end, candidate, validity->hides_errors);
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&validity->lock);

    for (guint i = 0; objections && i < objections->len; i++) {
        if (!is_tolerated(validity, candidate, words_at(objections, i))) {
            g_debug("libclang objects: %s", words_at(objections, i));
            return false;
        }
    }
    if (is_small(validity, candidate) && !validity->of_first_small)
        validity->of_first_small = g_steal_pointer(&objections);
    return true;
}

bool validity_tighten(Validity *validity, const Source *so_far)
{
    if (!validity->hides_errors || validity->is_tight)
        return true;
    validity->is_tight = true;
    g_clear_pointer(&validity->of_first_small, g_ptr_array_unref);
    return validity_holds(validity, so_far);
}

void validity_free(Validity *validity)
{
    source_unref(validity->start);
    g_clear_pointer(&validity->of_start, g_ptr_array_unref);
    g_clear_pointer(&validity->of_first_small, g_ptr_array_unref);
    g_mutex_clear(&validity->lock);
    g_free(validity);
}
