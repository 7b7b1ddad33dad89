/* Each edit has a chance of working: at first its pass's, which the run learns. A batch grows while
 * one more edit raises its expected gain. When it fails, Bayes' rule lowers the chances of its
 * edits, so the next batches are smaller: that is a bisection where one edit is at fault, and a
 * linear scan where most are, with no schedule for either. */
#include "reducer/search/chooser.h"

#include <math.h>

#define LEARNING_RATE 0.6   /* how far one surprise moves the log odds of a pass */
#define SUSPECT_ODDS 0.15   /* of an edit that deletes what the evidence points at */
#define RETRY_ODDS 0.2      /* for each earlier failure */
#define PROVED_CHANCE 0.995 /* it worked, but on a version that another win overtook */
#define BLAMED_CHANCE 0.15
/* Bold edits fail for one reason, such as several culprits, and their gain would keep them first in
 * line for long. So each failure counts as at least this much of a surprise. */
#define BOLD_SURPRISE 0.6

struct Belief {
    guint64 key;
    double chance; /* 0: still that of its pass */
    guint flights; /* batches with it that are being tried */
    bool has_worked;
    bool sweeps_gently;
    bool has_failed;
    /* Of its last failure. */
    Verdict verdict;
    guint failures;
    guint64 context, weight;
};

struct Chooser {
    const Grammar *grammar;
    GHashTable *beliefs;
    GHashTable *losses; /* how often the failure went with each Batch.library_loss */
    double
        *biases; /* the learnt log odds of each pass: apart for suspect edits and for bold ones */
};

Chooser *chooser_new(const Grammar *grammar)
{
    Chooser *chooser = g_new(Chooser, 1);

    *chooser =
        (Chooser){grammar, g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL),
                  g_hash_table_new(NULL, NULL), g_new0(double, 4 * (gsize)grammar->pass_count)};
    return chooser;
}

void chooser_free(Chooser *chooser)
{
    g_hash_table_unref(chooser->beliefs);
    g_hash_table_unref(chooser->losses);
    g_free(chooser->biases);
    g_free(chooser);
}

static double with_odds(double chance, double odds)
{
    return chance * odds / (chance * odds + 1 - chance);
}

static double *bias_of(const Chooser *chooser, const Offer *offer)
{
    return &chooser->biases[4 * offer->edit->pass + 2 * offer->is_bold + offer->is_suspect];
}

static double chance_of(const Chooser *chooser, const Offer *offer)
{
    if (offer->belief->chance > 0)
        return offer->belief->chance;

    double odds = offer->edit->odds * exp(*bias_of(chooser, offer)) *
                  pow(RETRY_ODDS, offer->belief->failures) * (offer->is_suspect ? SUSPECT_ODDS : 1);
    return CLAMP(with_odds(chooser->grammar->passes[offer->edit->pass].chance, odds), 1e-6,
                 1 - 1e-6);
}

/* Invalid code may be valid once its surroundings change. What lost the failure will lose it again,
 * unless the program has become a very different one. */
static bool deserves_retry(const Round *round, const Offer *offer)
{
    const Belief *belief = offer->belief;

    if (belief->verdict == VERDICT_GONE)
        return belief->context != offer->context && round->weight * 3 < belief->weight;
    return belief->context != offer->context
               ? 3 * round->weight < 2 * belief->weight || belief->failures < 2
               : 2 * round->weight < belief->weight;
}

static bool is_deletion(const Splice *splice)
{
    return !splice->tokens || splice->tokens->len <= 3;
}

/* An edit that deletes all of a span known to be needed is not worth a compile. */
static void mark_doomed(Round *round)
{
    guint count = round->subject.source->count;
    g_autofree guint *first_end = g_new(guint, count + 1); /* of the needed spans from here on */

    memset(first_end, 0xff, (count + 1) * sizeof(guint));
    for (guint i = 0; i < round->offers->len; i++) {
        const Offer *offer = &g_array_index(round->offers, Offer, i);
        const Splice *splice = edit_splice_at(offer->edit, 0);
        bool is_needed = offer->belief->failures && offer->belief->verdict == VERDICT_GONE &&
                         (offer->belief->has_failed || offer->belief->sweeps_gently);

        if (is_needed && offer->edit->splices->len == 1 && !splice->tokens &&
            span_length(splice->span) > 3)
            first_end[splice->span.start] = MIN(first_end[splice->span.start], splice->span.end);
    }
    for (guint i = count; i > 0; i--)
        first_end[i - 1] = MIN(first_end[i - 1], first_end[i]);
    for (guint i = 0; i < round->offers->len; i++) {
        Offer *offer = &g_array_index(round->offers, Offer, i);

        offer->is_doomed = false;
        for (guint j = 0; j < offer->edit->splices->len && !offer->belief->sweeps_gently; j++) {
            const Splice *splice = edit_splice_at(offer->edit, j);

            offer->is_doomed |= is_deletion(splice) && !offer->edit->moves_code &&
                                first_end[splice->span.start] <= splice->span.end;
        }
    }
}

void chooser_adopt(Chooser *chooser, Round *round)
{
    for (guint i = 0; i < round->offers->len; i++) {
        Offer *offer = &g_array_index(round->offers, Offer, i);

        offer->belief = g_hash_table_lookup(chooser->beliefs, &offer->edit->key);
        if (!offer->belief) {
            offer->belief = g_new0(Belief, 1);
            offer->belief->key = offer->edit->key;
            g_hash_table_add(chooser->beliefs, offer->belief);
        }
        if (offer->belief->has_failed && deserves_retry(round, offer))
            offer->belief->has_failed = false;
    }
}

typedef struct {
    Offer *offer;
    double chance, rank;
} Choice;

static int compare_choices(const void *a, const void *b)
{
    const Choice *x = a, *y = b;

    return x->rank != y->rank ? (x->rank < y->rank) - (x->rank > y->rank)
                              : (x->offer > y->offer) - (x->offer < y->offer);
}

static Span claimed_by(const Splice *splice)
{
    return (Span){splice->span.start, MAX(splice->span.end, splice->span.start + 1)};
}

static bool is_free(const guint8 *claimed, const Edit *edit)
{
    for (guint i = 0; i < edit->splices->len; i++) {
        Span span = claimed_by(edit_splice_at(edit, i));

        if (memchr(claimed + span.start, 1, span_length(span)))
            return false;
    }
    return true;
}

static void claim(guint8 *claimed, const Edit *edit)
{
    for (guint i = 0; i < edit->splices->len; i++) {
        Span span = claimed_by(edit_splice_at(edit, i));

        memset(claimed + span.start, 1, span_length(span));
    }
}

static bool is_proved(const Offer *offer)
{
    return offer->belief->has_worked && !offer->belief->sweeps_gently;
}

static bool goes_alone(const Offer *offer)
{
    return offer->belief->sweeps_gently ||
           ((offer->edit->is_guess || offer->grows) && !offer->belief->has_worked);
}

/* The open offers, by gain times odds, which is the order in which they improve a batch. Claims
 * what is being tried. */
static GArray *list_choices(const Chooser *chooser, Round *round, guint8 *claimed)
{
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(Choice));

    for (guint i = 0; i < round->offers->len; i++) {
        Offer *offer = &g_array_index(round->offers, Offer, i);

        if (offer->belief->flights > 0 && !is_proved(offer)) {
            claim(claimed, offer->edit);
        } else if (!offer->belief->has_failed && !offer->is_doomed) {
            double chance = chance_of(chooser, offer);
            Choice choice = {offer, chance, offer->gain * chance / (1 - chance)};

            if (offer->edit->is_guess && !offer->belief->failures)
                choice.rank = (choice.rank + 1) * 1e12;
            g_array_append_val(choices, choice);
        }
    }
    g_array_sort(choices, compare_choices);
    return choices;
}

/* Adds the edits that are worth the risk to each other. Returns what they gain. */
static double add_unproved(Batch *batch, const GArray *choices, guint8 *claimed)
{
    double gain = 0;

    for (guint i = 0; i < choices->len; i++) {
        const Choice *choice = &g_array_index(choices, Choice, i);
        Offer *offer = choice->offer;

        if (choice->rank <= gain)
            break;
        if (is_proved(offer) || (batch->offers->len > 0 && goes_alone(offer)) ||
            !is_free(claimed, offer->edit))
            continue;
        claim(claimed, offer->edit);
        g_ptr_array_add(batch->offers, offer);
        gain += offer->gain;
        if (goes_alone(offer))
            break;
    }
    return gain;
}

/* What worked on an overtaken version rides with every batch, so that any win brings it in. Returns
 * the gain of those that no batch has taken yet. */
static double add_proved(Batch *batch, const GArray *choices, guint count)
{
    g_autofree guint8 *claimed = g_new0(guint8, count);
    double waiting = 0;

    for (guint i = 0; i < choices->len; i++) {
        Offer *offer = g_array_index(choices, Choice, i).offer;

        if (is_proved(offer) && is_free(claimed, offer->edit)) {
            claim(claimed, offer->edit);
            g_ptr_array_add(batch->offers, offer);
            waiting += offer->belief->flights == 0 ? offer->gain : 0;
        }
    }
    return waiting;
}

/* `busy` marks what is being tried. Returns whether the batch is one that nobody tries yet. */
static bool fill(Batch *batch, const GArray *choices, const guint8 *busy)
{
    guint count = batch->round->subject.source->count + 1;
    g_autofree guint8 *claimed = g_new0(guint8, count);
    double waiting = add_proved(batch, choices, count);

    if (waiting > BOLD_SHARE * (double)batch->round->weight)
        return true;
    if (busy)
        memcpy(claimed, busy, count);
    for (guint i = 0; i < batch->offers->len; i++)
        claim(claimed, ((const Offer *)batch->offers->pdata[i])->edit);
    if (add_unproved(batch, choices, claimed) + waiting > 0)
        return true;
    g_ptr_array_set_size(batch->offers, 0);
    return false;
}

static int compare_gains(const void *a, const void *b)
{
    const Offer *x = *(Offer *const *)a, *y = *(Offer *const *)b;

    return (x->gain < y->gain) - (x->gain > y->gain);
}

Batch *chooser_pick(Chooser *chooser, Round *round)
{
    gsize count = round->subject.source->count + 1;
    g_autofree guint8 *claimed = g_new0(guint8, count);
    g_autoptr(Batch) batch = g_new0(Batch, 1);

    mark_doomed(round);

    g_autoptr(GArray) choices = list_choices(chooser, round, claimed);
    *batch = (Batch){round_ref(round), g_ptr_array_new(), .blamed = g_ptr_array_new()};
    /* Better to overlap with what is being tried than to leave a core idle. */
    if (!fill(batch, choices, claimed) && !fill(batch, choices, NULL))
        return NULL;
    g_ptr_array_sort(batch->offers, compare_gains);
    for (guint i = 0; i < batch->offers->len; i++)
        ((Offer *)batch->offers->pdata[i])->belief->flights++;
    batch->sweeps_gently = ((Offer *)batch->offers->pdata[0])->belief->sweeps_gently;
    return g_steal_pointer(&batch);
}

/* The pass gains or loses by how much better or worse the edit did than was expected. */
static void revise(Chooser *chooser, const Offer *offer, double expected, double chance)
{
    *bias_of(chooser, offer) += LEARNING_RATE * (chance - expected);
    offer->belief->chance = chance;
    offer->belief->has_worked = false;
}

/* Each win lets the pass's batches grow by the same factor, however likely it was: among ten
 * thousand kernels they must come to hold thousands. */
static void learn_win(Chooser *chooser, const Offer *offer)
{
    if (!offer->belief->has_worked)
        revise(chooser, offer, chance_of(chooser, offer), 1);
    offer->belief->chance = PROVED_CHANCE;
    offer->belief->has_worked = true;
}

static void learn_lone_failure(Chooser *chooser, const Batch *batch, const Offer *offer)
{
    Belief *belief = offer->belief;

    if (!batch->was_refused)
        revise(
            chooser, offer,
            MAX(chance_of(chooser, offer), offer->is_bold && !batch->is_cheap ? BOLD_SURPRISE : 0),
            0);
    belief->sweeps_gently = !batch->sweeps_gently && batch->sweep_mattered && !offer->grows &&
                            chooser->grammar->sweep_gently && !offer->edit->is_guess;
    belief->has_failed = !belief->sweeps_gently;
    belief->chance = 0;
    belief->has_worked = false;
    belief->failures++;
    belief->verdict = batch->verdict;
    belief->context = offer->context;
    belief->weight = batch->round->weight;
}

static void learn_joint_failure(Chooser *chooser, const GPtrArray *offers, double ceiling)
{
    g_autofree double *chances = g_new(double, offers->len);
    double all_work = 1;

    for (guint i = 0; i < offers->len; i++)
        all_work *= chances[i] = chance_of(chooser, offers->pdata[i]);
    for (guint i = 0; i < offers->len; i++) {
        Offer *offer = offers->pdata[i];
        /* Never quite the same chance, or the same batch could be picked for ever. */
        double chance = MIN((chances[i] - all_work) / (1 - all_work), chances[i] * (1 - 1e-6));

        revise(chooser, offer, chances[i], CLAMP(chance, 1e-6, ceiling));
    }
}

static guint losses_like(const Chooser *chooser, const Batch *batch)
{
    return GPOINTER_TO_UINT(
        g_hash_table_lookup(chooser->losses, GSIZE_TO_POINTER(batch->library_loss)));
}

bool chooser_foresees_loss(const Chooser *chooser, const Batch *batch)
{
    return losses_like(chooser, batch) >= 2 && !(batch->round->subject.zones >> ZONE_LIBRARY & 1) &&
           !((const Offer *)batch->offers->pdata[0])->edit->moves_code;
}

void chooser_learn(Chooser *chooser, const Batch *batch)
{
    const GPtrArray *offers = batch->offers;

    if (batch->verdict == VERDICT_GONE && batch->library_loss)
        g_hash_table_insert(chooser->losses, GSIZE_TO_POINTER(batch->library_loss),
                            GUINT_TO_POINTER(losses_like(chooser, batch) + 1));

    for (guint i = 0; i < offers->len; i++) {
        ((Offer *)offers->pdata[i])->belief->flights--;
        if (batch->verdict == VERDICT_SAME)
            learn_win(chooser, offers->pdata[i]);
    }
    if (batch->verdict == VERDICT_SAME || batch->verdict == VERDICT_UNKNOWN)
        return;
    if (offers->len == 1)
        learn_lone_failure(chooser, batch, offers->pdata[0]);
    else if (batch->blamed->len > 0 && batch->blamed->len < offers->len)
        learn_joint_failure(chooser, batch->blamed, BLAMED_CHANCE);
    else
        learn_joint_failure(chooser, offers, 1);
}

void batch_free(Batch *batch)
{
    g_ptr_array_unref(batch->offers);
    g_ptr_array_unref(batch->blamed);
    round_unref(batch->round);
    g_free(batch);
}
