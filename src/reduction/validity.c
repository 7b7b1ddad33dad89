/* libclang objects to some code that nvcc takes, so only new objections count. It reads a large
 * source about as slowly as the compiler does, and what a crash hides mostly lies behind it and is
 * soon deleted. So it is cheaper to look once and, now and then, to start again. */
#include "reduction/validity.h"

#include "sys/files.h"
#include "sys/text.h"

/* A larger source is mostly a library that is going to go anyway. */
#define SMALL_TOKENS LARGE_TOKENS
/* Where the compiler has checked it all, only what may be the result needs a second opinion. */
#define TINY_TOKENS 1000

struct Validity {
    Source *start;
    FrontEnd *front_end;
    const Invocation *files_command; /* for candidates that are files and not preprocessed text */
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
    const Outcome *failure = context_outcome(context);
    bool is_checked = context->is_behind_front_end;

    if (!stage_has(failure->stage, READS_SOURCE))
        return NULL;

    Validity *validity = g_new(Validity, 1);
    *validity = (Validity){
        source_ref(start), context->front_end, NULL, is_checked ? TINY_TOKENS : SMALL_TOKENS,
        !is_checked && failure->kind != OUTCOME_REJECT && failure->stage != STAGE_HOST};
    g_mutex_init(&validity->lock);
    return validity;
}

Validity *validity_of_files(const Context *context, const Source *start, const Invocation *command)
{
    Validity *validity = g_new(Validity, 1);

    *validity = (Validity){source_ref(start), context->front_end, command, G_MAXUINT};
    g_mutex_init(&validity->lock);
    return validity;
}

/* Each is numbered among its like, so that one objection does not excuse others of the same kind.
 */
static void add_numbered(Words *objections, const char *message)
{
    g_autofree char *wording = text_replace(message, "'[^']*'|\\(aka .*?\\)|\\d+", "");
    guint count = objections->len;

    for (guint number = 1; objections->len == count; number++) {
        g_autofree char *numbered = g_strdup_printf("%u %s", number, wording);

        words_add_unique(objections, numbered);
    }
}

static Words *objections_to_files(const Validity *validity, const Source *source)
{
    g_autoptr(Reproducer) repro = reproducer_of_source("repro.cu", source, validity->files_command);
    g_autoptr(ProgramCopy) copy = program_lay_out(repro->program, NULL);
    g_autoptr(Words) objections = words_new();

    for (guint i = 0; copy && i < repro->program->paths->len; i++) {
        g_autofree char *path = scratch_file(copy->scratch, words_at(repro->program->paths, i));
        g_auto(GStrv) lines =
            front_end_read_file(validity->front_end, "objections", validity->files_command, path);

        if (!lines)
            return NULL;
        for (char **line = lines; *line; line++)
            add_numbered(objections, *line);
    }
    return g_steal_pointer(&objections);
}

/* NULL when libclang has no answer. */
static Words *objections_to(const Validity *validity, const Source *source)
{
    return validity->files_command
               ? objections_to_files(validity, source)
               : front_end_objections(validity->front_end, source, validity->hides_errors);
}

static const Words *objections_to_start(Validity *validity)
{
    if (!validity->has_asked_about_start)
        validity->of_start = objections_to(validity, validity->start);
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

    g_autoptr(Words) objections = objections_to(validity, candidate);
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
