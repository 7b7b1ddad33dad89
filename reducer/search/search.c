/* Every worker runs the same loop, and holds the lock except while it compiles, parses or asks
 * libclang. Nobody waits for a round to end: a win on an overtaken version replaces the best source
 * if it is smaller, and either way the loser's edits are offered again as all but certain, which
 * merges the two. */
#include "reducer/search.h"

#include "reducer/hash.h"
#include "reducer/search/blame.h"

/* libclang may read this share of the tokens that compilers read; it is about three times as quick.
 * Each start of either counts as so many tokens. */
#define DESCRIBE_SHARE 0.35
#define START_TOKENS 4000
/* The gains have dried up after this many compiles, and some for each worker, without one. */
#define PATIENCE 400

struct SearchMemory {
    const Grammar *grammar;
    Chooser *chooser;
    Facts *facts;
    guint64 described_weight; /* of the source that the facts came from */
};

typedef struct {
    guint64 weight;
    gint cancel;
} Flight;

typedef struct {
    const Oracle *oracle;
    const SearchOptions *options;
    GMutex lock;
    GCond changed;
    SearchMemory *memory;
    Source *best;
    guint64 weight;
    Round *round; /* may lag behind `best` and the facts */
    GList *flights;
    bool all_passes, is_building, is_describing, is_done;
    guint compiles;
    guint fruitless; /* compiles since the last gain, less those that cost next to nothing */
    bool has_gained;
    double judged_tokens, described_tokens;
    double judge_seconds, build_seconds; /* these only decide whether a second worker waits */
} Search;

/* A stretch of work without the lock. */
typedef struct {
    Search *search;
    gint64 began;
} Unlocked;

static double seconds_since(gint64 moment)
{
    return (double)(g_get_monotonic_time() - moment) / G_USEC_PER_SEC;
}

static Unlocked unlock(Search *search)
{
    g_mutex_unlock(&search->lock);
    return (Unlocked){search, g_get_monotonic_time()};
}

/* Returns the seconds spent without the lock. */
static double relock(Unlocked unlocked)
{
    double seconds = seconds_since(unlocked.began);

    g_mutex_lock(&unlocked.search->lock);
    g_cond_broadcast(&unlocked.search->changed);
    return seconds;
}

static bool round_is_stale(const Search *search)
{
    const Round *round = search->round;

    return !round || round->subject.source != search->best ||
           round->subject.facts != search->memory->facts ||
           (search->all_passes && !round->has_all_passes);
}

static void build_round(Search *search)
{
    g_autoptr(Source) source = source_ref(search->best);
    g_autoptr(Facts) facts = facts_ref(search->memory->facts);
    bool all_passes = search->all_passes, is_first = !search->has_gained;

    search->is_building = true;

    Unlocked unlocked = unlock(search);
    Round *round = round_new(source, facts, search->options, all_passes, is_first);
    search->build_seconds = relock(unlocked);
    search->is_building = false;
    chooser_adopt(search->memory->chooser, round);
    g_clear_pointer(&search->round, round_unref);
    search->round = round;
}

static bool can_describe(const Search *search)
{
    return search->oracle->describe && !search->is_describing &&
           search->memory->described_weight != search->weight;
}

static void describe(Search *search)
{
    g_autoptr(Source) source = source_ref(search->best);
    Flight flight = {search->weight};

    search->is_describing = true;
    search->memory->described_weight = search->weight;
    search->flights = g_list_prepend(search->flights, &flight);

    Unlocked unlocked = unlock(search);
    Facts *facts = search->oracle->describe(search->oracle->data, source, &flight.cancel);
    relock(unlocked);
    search->flights = g_list_remove(search->flights, &flight);
    search->described_tokens += START_TOKENS + source->count;
    search->is_describing = false;
    if (facts) {
        facts_unref(search->memory->facts);
        search->memory->facts = facts;
    }
}

static guint count_editable(const Round *round, const Source *source)
{
    guint count = 0;

    for (guint i = 0; i < source->count; i++)
        count += round->subject.zones >> source->tokens[i].zone & 1;
    return count;
}

static guint64 library_hash(const Source *source)
{
    guint64 sum = 0;

    for (guint i = 0; i < source->count; i++)
        sum += source->tokens[i].zone == ZONE_LIBRARY ? hash_add(source->tokens[i].id, 0) : 0;
    return sum;
}

/* NULL when the batch gives nothing worth a compile. */
static Source *make_candidate(Batch *batch, guint64 *weight)
{
    const Round *round = batch->round;
    g_autofree const Edit **edits = g_new(const Edit *, batch->offers->len);

    for (guint i = 0; i < batch->offers->len; i++)
        edits[i] = ((const Offer *)batch->offers->pdata[i])->edit;

    g_autoptr(Source) edited = source_apply(round->subject.source, edits, batch->offers->len);
    g_autoptr(Source) candidate =
        (batch->sweeps_gently ? round->grammar->sweep_gently
                              : round->grammar->sweep)(&round->subject, edited);
    *weight = candidate ? source_weight(candidate, round->grammar) : round->weight;
    if (*weight >= round->weight)
        return NULL;
    batch->is_cheap =
        round->subject.source->language == LANGUAGE_CUDA && 20 * *weight < round->weight;
    batch->library_loss = library_hash(round->subject.source) - library_hash(candidate);
    batch->sweep_mattered = count_editable(round, candidate) < count_editable(round, edited);
    return g_steal_pointer(&candidate);
}

static void judge(const Oracle *oracle, Batch *batch, const Source *candidate, const gint *cancel)
{
    g_autoptr(GArray) spans = g_array_new(FALSE, FALSE, sizeof(Span));
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(GQuark));
    Complaint complaint = {spans, names};

    batch->verdict = oracle->judge(oracle->data, candidate, cancel, &complaint);
    if (batch->verdict == VERDICT_OTHER && batch->offers->len > 1)
        batch_assign_blame(batch, candidate, &complaint);
}

static PassStats *stats_for(const SearchOptions *options, const Batch *batch)
{
    const Offer *largest = batch->offers->pdata[0];
    PassStats fresh = {options->grammar->passes[largest->edit->pass].name};

    for (guint i = 0; i < options->stats->len; i++)
        if (g_str_equal(g_array_index(options->stats, PassStats, i).name, fresh.name))
            return &g_array_index(options->stats, PassStats, i);
    g_array_append_val(options->stats, fresh);
    return &g_array_index(options->stats, PassStats, options->stats->len - 1);
}

static void accept(Search *search, const Source *candidate, guint64 weight, PassStats *stats)
{
    guint before = source_size(search->best), after = source_size(candidate);

    stats->removed += before - MIN(before, after);
    source_unref(search->best);
    search->best = source_ref(candidate);
    if ((double)(search->weight - weight) >= search->options->least_gain * (double)weight)
        search->fruitless = 0;
    search->weight = weight;
    search->has_gained = true;
    /* To try such edits again on the new source is quicker than to wait for the answer. */
    for (GList *item = search->flights; item; item = item->next)
        if (((Flight *)item->data)->weight > 8 * weight + 2000)
            g_atomic_int_set(&((Flight *)item->data)->cancel, 1);
    if (search->oracle->improved)
        search->oracle->improved(search->oracle->data, candidate);
}

static void try_batch(Search *search, Batch *batch)
{
    Flight flight = {0};
    guint64 weight;

    search->flights = g_list_prepend(search->flights, &flight);

    Unlocked unlocked = unlock(search);
    g_autoptr(Source) candidate = make_candidate(batch, &weight);
    relock(unlocked);
    batch->verdict = VERDICT_OTHER;
    batch->was_refused = !candidate || chooser_foresees_loss(search->memory->chooser, batch);
    if (!batch->was_refused) {
        flight.weight = weight;
        unlocked = unlock(search);
        judge(search->oracle, batch, candidate, &flight.cancel);

        double seconds = relock(unlocked);
        PassStats unwanted = {0};
        PassStats *stats = search->options->stats ? stats_for(search->options, batch) : &unwanted;
        search->judge_seconds += seconds;
        search->judged_tokens += START_TOKENS + candidate->count;
        search->compiles++;
        search->fruitless += !batch->is_cheap;
        stats->seconds += seconds;
        stats->compiles++;
        stats->wins += batch->verdict == VERDICT_SAME;
        g_debug("%s and %u more: weight %" G_GUINT64_FORMAT " of %" G_GUINT64_FORMAT ", %s, %.3f s",
                stats->name, batch->offers->len - 1, weight, batch->round->weight,
                (const char *[]){"same", "gone", "other", "unknown"}[batch->verdict], seconds);
        if (batch->verdict == VERDICT_SAME && weight < search->weight)
            accept(search, candidate, weight, stats);
        if (batch->verdict == VERDICT_GONE && batch->offers->len == 1 && search->oracle->was_needed)
            search->oracle->was_needed(search->oracle->data, batch->round->subject.source,
                                       ((const Offer *)batch->offers->pdata[0])->edit);
    }
    search->flights = g_list_remove(search->flights, &flight);
    chooser_learn(search->memory->chooser, batch);
}

static bool must_stop(const Search *search)
{
    const SearchOptions *options = search->options;

    return (search->oracle->must_stop && search->oracle->must_stop(search->oracle->data)) ||
           search->fruitless >
               (options->patience ? options->patience : PATIENCE) + 2 * options->jobs;
}

/* For a worker that has found nothing to try. */
static void widen_or_end(Search *search)
{
    if (can_describe(search))
        describe(search);
    else if (search->flights || search->is_building)
        g_cond_wait(&search->changed, &search->lock);
    else if (!search->round->has_all_passes)
        search->all_passes = true;
    else
        search->is_done = true;
}

static void take_turn(Search *search)
{
    double compile_seconds = search->judge_seconds / MAX(search->compiles, 1);

    if (!search->is_building && round_is_stale(search)) {
        build_round(search);
    } else if (search->is_building &&
               (!search->round || search->build_seconds < compile_seconds / 2)) {
        g_cond_wait(&search->changed, &search->lock);
    } else if (can_describe(search) && search->compiles >= 2 &&
               search->described_tokens <= DESCRIBE_SHARE * search->judged_tokens) {
        describe(search);
    } else {
        g_autoptr(Batch) batch = chooser_pick(search->memory->chooser, search->round);

        if (batch)
            try_batch(search, batch);
        else
            widen_or_end(search);
    }
}

static void *work(void *data)
{
    Search *search = data;
    g_autoptr(GMutexLocker) locker = g_mutex_locker_new(&search->lock);

    while (!search->is_done && !must_stop(search))
        take_turn(search);
    search->is_done = true;
    for (GList *item = search->flights; item; item = item->next)
        g_atomic_int_set(&((Flight *)item->data)->cancel, 1);
    g_cond_broadcast(&search->changed);
    return NULL;
}

SearchMemory *search_memory_new(const Grammar *grammar)
{
    SearchMemory *memory = g_new(SearchMemory, 1);

    *memory = (SearchMemory){grammar, chooser_new(grammar), facts_new()};
    return memory;
}

void search_memory_take_facts(SearchMemory *memory, const Source *source, Facts *facts)
{
    facts_unref(memory->facts);
    memory->facts = facts;
    memory->described_weight = source_weight(source, memory->grammar);
}

const Facts *search_memory_facts(const SearchMemory *memory)
{
    return memory->facts;
}

void search_memory_forget_failures(SearchMemory *memory)
{
    chooser_free(memory->chooser);
    memory->chooser = chooser_new(memory->grammar);
}

void search_memory_free(SearchMemory *memory)
{
    chooser_free(memory->chooser);
    facts_unref(memory->facts);
    g_free(memory);
}

static Source *search_once(const Source *start, const Oracle *oracle, const SearchOptions *options,
                           SearchMemory *memory)
{
    g_autoptr(GPtrArray) threads = g_ptr_array_new();
    Search state = {oracle, options, .memory = memory, .best = source_ref(start),
                    .weight = source_weight(start, options->grammar)};

    g_mutex_init(&state.lock);
    g_cond_init(&state.changed);
    for (guint i = 1; i < options->jobs; i++)
        g_ptr_array_add(threads, g_thread_new("search", work, &state));
    work(&state);
    for (guint i = 0; i < threads->len; i++)
        g_thread_join(threads->pdata[i]);
    g_clear_pointer(&state.round, round_unref);
    g_cond_clear(&state.changed);
    g_mutex_clear(&state.lock);
    return state.best;
}

Source *search(const Source *start, const Oracle *oracle, const SearchOptions *options)
{
    g_autoptr(SearchMemory) own = options->memory ? NULL : search_memory_new(options->grammar);
    SearchMemory *memory = options->memory ? options->memory : own;
    Source *best = source_ref(start);

    for (;;) {
        g_autoptr(Source) before = best;

        if (options->is_review)
            search_memory_forget_failures(memory);
        best = search_once(before, oracle, options, memory);
        if (!options->is_review || best == before)
            return best;
    }
}
