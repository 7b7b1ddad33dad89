/* The user's code is reduced first, with the library only swept behind it: most of a library goes
 * that way, and what is left then is the reproducer for the library's maintainers. */
#include "reduction/routes.h"

#include "reducer/ptx/locations.h"
#include "reduction/finish.h"
#include "reduction/isolate.h"
#include "reduction/places.h"
#include "sys/parallel.h"

/* These leave every surviving token where the user wrote it. */
#define DELETING_PASSES "focus libraries uninstantiated unused declarations statements bodies"
#define DELETING_COMPILES 120
/* Less than this is a few typedefs, not a library that the failure passes through. */
#define LIBRARY_TOKENS 60

typedef struct {
    Context *context;
    Trial *trial;
    const Isolated *isolated;
    const Source *users_part; /* when the library's turn came */
    const Source *last;
    Reproducer *repro;
} Closing;

/* Reduces the PTX, and marks the source lines that its remains came from. */
static Source *guide_by_ptx(Trial *trial, const Isolated *isolated, const Source *start)
{
    g_autoptr(Source) ptx = source_lex(LANGUAGE_PTX, isolated->ptx, "candidate.ptx");
    g_autoptr(Source) reduced = NULL;
    Reproducer *repro = reduce_ptx(trial->context, ptx, false, &reduced);
    Source *marked = source_copy(start);

    g_clear_pointer(&trial->context->result->ptx, reproducer_free);
    trial->context->result->ptx = repro;
    /* A resumed run is past this point, and its lines are others. */
    if (!reduced || start->count != isolated->source->count)
        return marked;

    g_autoptr(GArray) lines = ptx_source_lines(ptx, reduced);
    g_autoptr(Printed) printed = source_print(start, PRINT_PREPROCESSED);
    for (guint i = 0; i < lines->len; i++) {
        const SourceLine *line = &g_array_index(lines, SourceLine, i);
        Span span = printed_line(printed, line->line);

        for (guint j = span.start; j < span.end && g_str_has_suffix(line->path, "candidate.cu");
             j++)
            marked->tokens[j].flags |= TOKEN_SUSPECT;
    }
    return marked;
}

static guint library_size(const Source *source)
{
    guint size = 0;

    for (guint i = 0; i < source->count; i++)
        size += source->tokens[i].zone == ZONE_LIBRARY;
    return size;
}

/* With `all` false, only the #includes from which something is left. */
static Reproducer *short_reproducer(const Closing *closing, bool all)
{
    const Isolated *isolated = closing->isolated;
    g_autoptr(Source) users = source_copy(closing->users_part);
    g_autoptr(Words) lines = words_new();
    guint include = 0;

    for (Token *token = users->tokens; token->kind != TOKEN_END; token++) {
        if (token->zone != ZONE_LIBRARY)
            continue;
        while (include < isolated->includes->len &&
               g_array_index(isolated->include_ends, guint32, include) <= token->id)
            include++;
        if (include < isolated->includes->len && !all)
            words_add_unique(lines, words_at(isolated->includes, include));
        token->zone = ZONE_PRELUDE;
    }
    for (guint i = 0; all && i < isolated->includes->len; i++)
        words_add_unique(lines, words_at(isolated->includes, i));
    g_ptr_array_add(lines, source_text(users));

    g_autofree char *code = words_join(lines, "\n");
    g_autoptr(Invocation) invocation =
        invocation_for_library(closing->context, closing->trial->plain);
    return reproducer_new("short.cu", code, invocation);
}

static void finish_short(Closing *closing)
{
    for (int all = 0; all < 2 && closing->users_part; all++) {
        g_autoptr(Reproducer) repro = short_reproducer(closing, all);

        if (finish_verify(closing->context, repro)) {
            closing->context->result->short_repro = g_steal_pointer(&repro);
            return;
        }
    }
}

/* The PTX of the small source is often smaller than the remains of the large one. */
static void finish_ptx(Closing *closing)
{
    Reduction *result = closing->context->result;
    g_autofree char *text = NULL;

    if (result->failure->stage != STAGE_PTXAS ||
        (result->ptx && result->ptx->tokens <= 3 * source_size(closing->last) / 2))
        return;
    outcome_free(trial_compile(closing->trial, closing->last, &text));

    g_autoptr(Source) ptx = source_lex(LANGUAGE_PTX, text ? text : "", "candidate.ptx");
    g_autoptr(Source) reduced = NULL;
    g_autoptr(Reproducer) repro = text ? reduce_ptx(closing->context, ptx, false, &reduced) : NULL;
    if (repro && (!result->ptx || repro->tokens < result->ptx->tokens)) {
        g_clear_pointer(&result->ptx, reproducer_free);
        result->ptx = g_steal_pointer(&repro);
    }
}

static void close_one(guint index, void *data)
{
    Closing *closing = data;

    if (index == 0)
        closing->repro =
            finish_source(closing->context, "repro.cu", closing->last, closing->trial->plain);
    else if (index == 1)
        finish_short(closing);
    else
        finish_ptx(closing);
}

static void advance(Trial *trial, Source **source, SearchOptions options)
{
    g_autoptr(Source) start = *source;

    *source = trial_search(trial, start, options);
    places_note_culprits(trial->context, *source);
}

static RouteResult reduce_isolated(Trial *trial, const Isolated *isolated, const Source *start)
{
    Context *context = trial->context;
    g_autoptr(Source) source =
        isolated->ptx ? guide_by_ptx(trial, isolated, start) : source_ref(start);
    const guint users = 1 << ZONE_USER;

    if (!context->options->skips_needed) {
        advance(trial, &source,
                (SearchOptions){.zones = users,
                                .only_passes = DELETING_PASSES,
                                .max_compiles = DELETING_COMPILES});
        places_note_needed(context, source);
    }
    advance(trial, &source, (SearchOptions){.zones = users});

    g_autoptr(Source) users_part =
        library_size(source) > LIBRARY_TOKENS ? source_ref(source) : NULL;
    if (library_size(source) > 0)
        advance(trial, &source, (SearchOptions){.zones = users | 1 << ZONE_LIBRARY});
    if (users_part)
        places_note_culprits(context, users_part);

    Closing closing = {context, trial, isolated, users_part, source};
    parallel_for(3, context->options->jobs, close_one, &closing);
    if (closing.repro)
        context_keep(context, closing.repro);
    return closing.repro ? ROUTE_DONE : ROUTE_UNCONFIRMED;
}

RouteResult route_preprocessed(Context *context)
{
    g_autoptr(Shortcut) shortcut =
        shortcut_from_preprocessed(context->original->plan, context->original->failed);

    if (!shortcut)
        return ROUTE_NOT_TAKEN;

    g_autoptr(Invocation) plain = invocation_for_repro(context);
    g_auto(Trial) trial = {context, plain, "repro.cu", shortcut, .is_main = true};
    g_autoptr(Isolated) isolated = isolate(&trial);
    GError *error = NULL;
    g_autoptr(Source) start =
        isolated ? trial_begin(&trial, isolated->source, isolated->outcome, &error) : NULL;

    if (error)
        context_trouble(context, error);
    return start ? reduce_isolated(&trial, isolated, start) : ROUTE_NOT_TAKEN;
}
