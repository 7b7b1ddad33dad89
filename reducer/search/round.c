#include "reducer/search/round.h"

#include "reducer/hash.h"

#define CONTEXT_TOKENS 6

/* Running totals over the tokens, so that any span is measured at once. */
typedef struct {
    guint64 weight, texts;
    guint suspects, locked;
} Totals;

static guint weight_of(const Token *token, const Grammar *grammar)
{
    return token->zone == ZONE_PRELUDE ? 0 : grammar->weigh(token);
}

guint64 source_weight(const Source *source, const Grammar *grammar)
{
    guint64 weight = 0;

    for (guint i = 0; i < source->count; i++)
        weight += weight_of(&source->tokens[i], grammar);
    return weight;
}

static bool is_locked(const Token *token, guint zones)
{
    return !(zones >> token->zone & 1) || token->kind == TOKEN_FILE;
}

static Totals *add_up(const Round *round, guint *editable)
{
    const Source *source = round->subject.source;
    Totals *totals = g_new0(Totals, source->count + 1);

    for (guint i = 0; i < source->count; i++) {
        const Token *token = &source->tokens[i];

        totals[i + 1] = (Totals){
            totals[i].weight + weight_of(token, round->grammar),
            totals[i].texts + hash_add(token->id, 0),
            totals[i].suspects + ((token->flags & TOKEN_SUSPECT) != 0),
            totals[i].locked + is_locked(token, round->subject.zones),
        };
    }
    *editable = source->count - totals[source->count].locked;
    return totals;
}

static void add_offer(Round *round, const Edit *edit, const Totals *totals)
{
    guint count = round->subject.source->count;
    Offer offer = {edit};
    gint64 suspects = 0;

    for (guint i = 0; i < edit->splices->len; i++) {
        const Splice *splice = edit_splice_at(edit, i);
        Span span = splice->span;
        const Totals *from = &totals[span.start], *to = &totals[span.end];

        if (to->locked != from->locked && !edit->ignores_zones)
            return;
        offer.gain += (double)(to->weight - from->weight);
        suspects += to->suspects - from->suspects;
        offer.context += totals[MIN(span.end + CONTEXT_TOKENS, count)].texts -
                         totals[MAX(span.start, CONTEXT_TOKENS) - CONTEXT_TOKENS].texts;
        for (guint j = 0; splice->tokens && j < splice->tokens->len; j++) {
            const Token *token = &g_array_index(splice->tokens, Token, j);

            offer.gain -= round->grammar->weigh(token);
            suspects -= (token->flags & TOKEN_SUSPECT) != 0;
        }
    }
    offer.grows = offer.gain <= 0;
    offer.is_suspect = suspects > 0;
    offer.gain = MAX(offer.gain + edit->orphans, 1);
    offer.is_bold = offer.gain > BOLD_SHARE * (double)round->weight;
    g_array_append_val(round->offers, offer);
}

Round *round_new(const Source *source, const Facts *facts, const SearchOptions *options,
                 bool all_passes, bool is_first)
{
    const Grammar *grammar = options->grammar;
    Round *round = g_new0(Round, 1);
    guint editable;

    round->subject =
        (Subject){source_ref(source),    grammar->parse(source), facts_ref(facts), options->zones,
                  options->code_matters, options->ptx_is_read,   is_first};
    round->grammar = grammar;
    round->edits = edits_new(source);
    round->offers = g_array_new(FALSE, FALSE, sizeof(Offer));
    round->has_all_passes = true;
    round->references = 1;

    g_autofree Totals *totals = add_up(round, &editable);
    guint users_size = source_zone_size(source, ZONE_USER);
    Subject users_part = round->subject;

    users_part.zones &= 1 << ZONE_USER;
    round->weight = totals[source->count].weight;
    for (guint i = 0; i < grammar->pass_count; i++) {
        const Pass *pass = &grammar->passes[i];

        round->edits->pass = i;
        if (options->only_passes && !token_in(&(Token){pass->name}, options->only_passes))
            continue;
        if (all_passes || !pass->max_size || editable <= pass->max_size) {
            pass->propose(&round->subject, round->edits);
            continue;
        }
        round->has_all_passes = false;
        /* A large library is no reason to leave the user's code alone. */
        if (users_size <= pass->max_size)
            pass->propose(&users_part, round->edits);
    }
    edits_finish(round->edits);
    if (grammar->estimate)
        grammar->estimate(&round->subject, round->edits);
    for (guint i = 0; i < round->edits->edits->len; i++) {
        const Edit *edit = round->edits->edits->pdata[i];

        if (edit->is_guess || !options->only_guesses)
            add_offer(round, edit, totals);
    }
    return round;
}

Round *round_ref(Round *round)
{
    g_atomic_int_inc(&round->references);
    return round;
}

void round_unref(Round *round)
{
    if (!g_atomic_int_dec_and_test(&round->references))
        return;
    g_array_unref(round->offers);
    edits_free(round->edits);
    round->grammar->free_tree((void *)round->subject.tree);
    facts_unref((Facts *)round->subject.facts);
    source_unref((Source *)round->subject.source);
    g_free(round);
}
