/* Comments out of the user's files all that the failure does not need. The reduction has shown
 * which lines matter, so the first guess is those and what they name. Each further guess keeps
 * more. Only where the first fails, or leaves too much, does delta debugging take some away again.
 */
#include "triage/steps.h"

#include "sys/parallel.h"
#include "sys/progress.h"
#include "sys/watchdog.h"
#include "triage/comment_out.h"
#include "triage/outline.h"

/* Compiles for delta debugging, and for as long as more than half of the code is live. */
#define TRY_LIMIT 8
#define TRY_LIMIT_WHILE_LARGE 40

typedef enum {
    GUESS_LINES,     /* the lines that the reduction kept */
    GUESS_FUNCTIONS, /* the whole functions that they are in, and every use of those */
    GUESS_CALLEES,   /* the whole of every function that these call */
    GUESS_ALL,
    GUESS_COUNT,
} Guess;

typedef struct {
    bool *seeds, *live; /* sets of pieces */
    guint tokens;
    bool fails, lacks_a_header;
} Attempt;

typedef struct {
    const Workspace *workspace;
    const Outline *outline;
    guint count;      /* of pieces */
    GPtrArray *batch; /* of Attempt, to be compiled side by side */
    Attempt *best;
    guint tries;
    CopyKind copy;
} Annotator;

static bool *live_tokens(const Outline *outline, const UserFile *file, const bool *live)
{
    bool *tokens = g_new(bool, file->source->count + 1);

    for (guint i = 0; i < file->source->count; i++) {
        const Piece *owner = outline_owner(outline, file, i);

        tokens[i] =
            !owner || live[owner->index] ||
            (owner->leaves_a_stub && i + 1 == owner->span.end && live[owner->parent->index]);
    }
    return tokens;
}

/* Takes over `seeds`. */
static Attempt *attempt_new(const Annotator *annotator, bool *seeds)
{
    Attempt *attempt = g_new0(Attempt, 1);

    attempt->seeds = seeds;
    attempt->live = outline_close(annotator->outline, seeds);
    for (guint i = 0; i < annotator->workspace->files->len; i++) {
        const UserFile *file = workspace_file(annotator->workspace, i);
        g_autofree bool *live = live_tokens(annotator->outline, file, attempt->live);

        for (guint j = 0; j < file->source->count; j++)
            attempt->tokens += live[j] ? token_size(&file->source->tokens[j]) : 0;
    }
    return attempt;
}

static void attempt_free(void *data)
{
    Attempt *attempt = data;

    if (!attempt)
        return;
    g_free(attempt->seeds);
    g_free(attempt->live);
    g_free(attempt);
}

static void compile_attempt(guint index, void *data)
{
    const Annotator *annotator = data;
    const Workspace *workspace = annotator->workspace;
    const Reduction *reduction = workspace->reduction;
    Attempt *attempt = annotator->batch->pdata[index];
    g_autoptr(Words) texts = words_new();
    CompileOptions options = workspace->options->compile;

    for (guint i = 0; i < workspace->files->len; i++) {
        const UserFile *file = workspace_file(workspace, i);
        g_autofree bool *live = live_tokens(annotator->outline, file, attempt->live);

        g_ptr_array_add(texts, comment_out(file, live));
    }
    options.up_to = reduction->failure;

    g_autoptr(Outcome) outcome =
        workspace_compile(workspace, reduction->invocation, texts, annotator->copy, &options);
    attempt->lacks_a_header = strstr(outcome->message, "No such file or directory");
    attempt->fails = outcome_verdict(reduction->failure, outcome) == VERDICT_SAME;
    g_debug("annotated, %u tokens: %s", attempt->tokens, outcome->message);
}

/* Queues an attempt, unless it comments out no more than the best. Takes over `seeds`. */
static void add_smaller_attempt(Annotator *annotator, bool *seeds)
{
    Attempt *attempt = attempt_new(annotator, seeds);

    if (attempt->tokens < annotator->best->tokens)
        g_ptr_array_add(annotator->batch, attempt);
    else
        attempt_free(attempt);
}

/* Returns whether the batch held a new best. Where several attempts won, the next batch begins with
 * all their gains together. */
static bool run_batch(Annotator *annotator)
{
    g_autofree bool *common = NULL;
    bool gained = false;

    annotator->tries += annotator->batch->len;
    progress_update("annotating the sources: try %u", annotator->tries);
    parallel_for(annotator->batch->len, annotator->workspace->options->jobs, compile_attempt,
                 annotator);
    for (guint i = 0; i < annotator->batch->len; i++) {
        Attempt *attempt = annotator->batch->pdata[i];

        if (!attempt->fails) {
            annotator->copy = attempt->lacks_a_header ? COPY_WITH_NEIGHBOURS : annotator->copy;
            continue;
        }
        if (!common)
            common = g_memdup(attempt->seeds, annotator->count + 1);
        for (guint j = 0; j < annotator->count; j++)
            common[j] &= attempt->seeds[j];
        if (!annotator->best || attempt->tokens < annotator->best->tokens) {
            annotator->batch->pdata[i] = annotator->best;
            annotator->best = attempt;
            gained = true;
        }
    }
    g_ptr_array_set_size(annotator->batch, 0);
    if (gained)
        add_smaller_attempt(annotator, g_steal_pointer(&common));
    return gained;
}

static void seed_places(const Annotator *annotator, const GPtrArray *places, bool *seeds)
{
    for (guint i = 0; i < places->len; i++) {
        const Place *place = places->pdata[i];
        const UserFile *file = workspace_find(annotator->workspace, place->path);
        Span line = file ? user_file_line(file, place->line) : (Span){0, 0};

        for (guint token = line.start; token < line.end; token++) {
            const Piece *owner = outline_owner(annotator->outline, file, token);

            if (owner)
                seeds[owner->index] = true;
        }
    }
}

static bool piece_is_within(const Piece *piece, const Piece *outer)
{
    return piece->file == outer->file && span_covers(outer->span, piece->span);
}

static bool piece_declares(const Piece *piece, GQuark name)
{
    for (guint i = 0; i < piece->declares->len; i++)
        if (g_array_index(piece->declares, GQuark, i) == name)
            return true;
    return false;
}

/* Seeds the uses of a piece: all, or only while none is live. Returns whether any was new. */
static bool seed_uses(const Annotator *annotator, const Piece *piece, const bool *live, bool all,
                      bool *seeds)
{
    GQuark name = g_array_index(piece->declares, GQuark, 0);
    const GPtrArray *users = g_hash_table_lookup(annotator->outline->users, GUINT_TO_POINTER(name));
    g_autoptr(GPtrArray) missing = g_ptr_array_new();

    for (guint i = 0; users && i < users->len; i++) {
        const Piece *user = users->pdata[i];

        if (user->is_macro || piece_is_within(user, piece) || piece_declares(user, name))
            continue;
        if (!live[user->index])
            g_ptr_array_add(missing, (void *)user);
        else if (!all)
            return false;
    }
    for (guint i = 0; i < missing->len; i++)
        seeds[((const Piece *)missing->pdata[i])->index] = true;
    return missing->len > 0;
}

static bool holds_a_seed(const Piece *piece, const bool *seeds)
{
    for (guint i = 0; i < piece->children->len; i++)
        if (holds_a_seed(piece->children->pdata[i], seeds))
            return true;
    return seeds[piece->index];
}

/* A template or device function that nothing uses never reaches the failing stage. */
static void seed_callers(const Annotator *annotator, bool all, bool *seeds)
{
    for (bool grew = true; grew;) {
        g_autofree bool *live = outline_close(annotator->outline, seeds);

        grew = false;
        for (guint i = 0; i < annotator->count; i++) {
            const Piece *piece = outline_piece(annotator->outline, i);

            if (piece->is_on_demand && piece->declares->len > 0 && holds_a_seed(piece, seeds))
                grew |= seed_uses(annotator, piece, live, all, seeds);
        }
    }
}

/* Seeds all that lies in a function for which `chosen` is set, unless the failing stage never sees
 * that function. Returns whether any was new. */
static bool seed_bodies(const Annotator *annotator, const bool *chosen, bool *seeds)
{
    bool is_for_gpu = stage_generates_code(annotator->workspace->reduction->failure->stage);
    bool grew = false;

    for (guint i = 0; i < annotator->count; i++)
        for (const Piece *around = outline_piece(annotator->outline, i); around && !seeds[i];
             around = around->parent)
            if (around->is_function && chosen[around->index] &&
                !(is_for_gpu && around->is_host_only))
                grew = seeds[i] = true;
    return grew;
}

static bool *guess_seeds(const Annotator *annotator, Guess guess)
{
    const Reduction *reduction = annotator->workspace->reduction;
    bool *seeds = g_new0(bool, annotator->count + 1);
    g_autofree bool *suspect = g_new0(bool, annotator->count + 1);

    memset(seeds, guess == GUESS_ALL, annotator->count);
    seed_places(annotator, reduction->culprits, seeds);
    seed_places(annotator, reduction->needed, seeds);
    for (guint i = 0; i < annotator->count; i++)
        suspect[i] = holds_a_seed(outline_piece(annotator->outline, i), seeds);
    seed_callers(annotator, guess > GUESS_LINES, seeds);
    if (guess == GUESS_FUNCTIONS)
        seed_bodies(annotator, suspect, seeds);
    for (bool grew = guess == GUESS_CALLEES; grew;) {
        g_autofree bool *live = outline_close(annotator->outline, seeds);

        grew = seed_bodies(annotator, live, seeds);
    }
    return seeds;
}

/* By itself, as it is mostly right. */
static bool try_first_guess(Annotator *annotator)
{
    g_ptr_array_add(annotator->batch, attempt_new(annotator, guess_seeds(annotator, GUESS_LINES)));
    return run_batch(annotator);
}

static void try_coarser_guesses(Annotator *annotator)
{
    guint last_tokens = G_MAXUINT;

    for (Guess guess = GUESS_LINES + 1; guess < GUESS_COUNT && !annotator->best; guess++) {
        Attempt *attempt = attempt_new(annotator, guess_seeds(annotator, guess));
        bool is_new = attempt->tokens != last_tokens;

        last_tokens = attempt->tokens;
        if (is_new)
            g_ptr_array_add(annotator->batch, attempt);
        else
            attempt_free(attempt);
        if (guess == GUESS_ALL || annotator->batch->len >= annotator->workspace->options->jobs)
            run_batch(annotator);
    }
}

/* The best so far without the seeds among `count` pieces. */
static void add_attempt_without(Annotator *annotator, const guint *pieces, guint count)
{
    bool *seeds = g_memdup(annotator->best->seeds, annotator->count + 1);

    for (guint i = 0; i < count; i++)
        seeds[pieces[i]] = false;
    add_smaller_attempt(annotator, seeds);
}

static bool may_go_on(const Annotator *annotator, guint total_tokens)
{
    bool is_large = 2 * annotator->best->tokens > total_tokens;

    return annotator->tries < (is_large ? TRY_LIMIT_WHILE_LARGE : TRY_LIMIT) &&
           !interrupt_pending();
}

/* Takes seeds away in ever smaller runs, sparing those in `spared`. */
static void delta_debug(Annotator *annotator, const bool *spared, guint total_tokens)
{
    guint jobs = annotator->workspace->options->jobs;

    for (guint size = G_MAXUINT; size > 1 && may_go_on(annotator, total_tokens);) {
        g_autoptr(GArray) doubtful = g_array_new(false, false, sizeof(guint));

        for (guint i = 0; i < annotator->count; i++)
            if (annotator->best->seeds[i] && !spared[i])
                g_array_append_val(doubtful, i);
        size = (MIN(size, doubtful->len) + 1) / 2;
        /* From the end, so that uses go before what they use. */
        for (guint end = doubtful->len; end > 0 && may_go_on(annotator, total_tokens);) {
            guint start = end - MIN(size, end);

            add_attempt_without(annotator, &g_array_index(doubtful, guint, start), end - start);
            end = start;
            if (end == 0 || annotator->batch->len >= jobs)
                run_batch(annotator);
        }
    }
}

static void annotated_file_free(void *data)
{
    AnnotatedFile *file = data;

    g_array_unref(file->live_lines);
    g_free(file->text);
    g_free(file->name);
    g_free(file->path);
    g_free(file);
}

static AnnotatedFile *annotated_file_new(const Annotator *annotator, const UserFile *file)
{
    g_autofree bool *live = live_tokens(annotator->outline, file, annotator->best->live);
    AnnotatedFile *annotated = g_new0(AnnotatedFile, 1);
    guint next_line = 1;

    annotated->path = g_strdup(file->path);
    annotated->name = g_strdup(file->name);
    annotated->text = comment_out(file, live);
    annotated->live_lines = g_array_new(false, false, sizeof(guint));
    for (guint i = 0; i < file->source->count; i++) {
        const Token *token = &file->source->tokens[i];
        guint last = token->line;

        for (const char *at = token->text; *at; at++)
            last += *at == '\n';
        for (next_line = MAX(next_line, token->line); live[i] && next_line <= last; next_line++)
            g_array_append_val(annotated->live_lines, next_line);
    }
    return annotated;
}

static Annotated *annotated_new(const Annotator *annotator, guint total_tokens)
{
    const Workspace *workspace = annotator->workspace;
    Annotated *annotated = g_new0(Annotated, 1);

    annotated->files = g_ptr_array_new_with_free_func(annotated_file_free);
    for (guint i = 0; i < workspace->files->len; i++)
        g_ptr_array_add(annotated->files,
                        annotated_file_new(annotator, workspace_file(workspace, i)));
    annotated->command = workspace_command(workspace);
    annotated->tokens = total_tokens;
    annotated->live_tokens = annotator->best->tokens;
    return annotated;
}

void annotate(const Workspace *workspace, Triage *result)
{
    g_autoptr(Outline) outline = outline_new(workspace);
    g_autoptr(GPtrArray) batch = g_ptr_array_new_with_free_func(attempt_free);
    Annotator annotator = {workspace, outline, outline->pieces->len, batch};
    g_autofree bool *culprits = g_new0(bool, annotator.count + 1);
    guint total_tokens = 0;

    for (guint i = 0; i < workspace->files->len; i++)
        total_tokens += source_size(workspace_file(workspace, i)->source);

    bool first_guess_held = try_first_guess(&annotator) ||
                            (annotator.copy != COPY_ALONE && try_first_guess(&annotator));
    try_coarser_guesses(&annotator);
    if (!annotator.best) {
        if (!interrupt_pending())
            words_add(result->notes, "no annotated sources: a copy of the files does not fail as "
                                     "the originals do");
        return;
    }
    seed_places(&annotator, workspace->reduction->culprits, culprits);
    if (!first_guess_held || 2 * annotator.best->tokens > total_tokens)
        delta_debug(&annotator, culprits, total_tokens);
    if (annotator.copy != COPY_ALONE)
        words_add(result->notes, "annotated/ includes library headers that lie among your files: "
                                 "to compile it, lay it over a copy of your folders");
    result->annotated = annotated_new(&annotator, total_tokens);
    attempt_free(annotator.best);
}
