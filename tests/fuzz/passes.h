/* Takes a source through a few steps of a reduction, with no compiler. Unlike the real search it
 * does not go by the clock, so that an input which fails once fails again. */
#pragma once

#include "reducer/print.h"
#include "reducer/search/round.h"

#define FUZZ_ROUNDS 3
#define FUZZ_EDITS_IN_ROUND 6

static inline void print_in_every_style(const Source *source)
{
    for (PrintStyle style = PRINT_READABLE; style <= PRINT_FOR_CLANG; style++)
        printed_free(source_print(source, style));
}

/* Applies and sweeps a sample of the offers, some two at a time. Returns the last that the sweep
 * accepts, or NULL. */
static inline Source *try_offers(const Round *round, guint seed)
{
    guint count = round->offers->len;
    Source *accepted = NULL;

    for (guint i = 0; i < MIN(count, FUZZ_EDITS_IN_ROUND); i++) {
        guint first = (seed + i * (count / FUZZ_EDITS_IN_ROUND + 1)) % count;
        const Edit *pair[] = {g_array_index(round->offers, Offer, first).edit,
                              g_array_index(round->offers, Offer, (first + seed / 7) % count).edit};
        guint taken = i % 2 && pair[0] != pair[1] && !edits_overlap(pair[0], pair[1]) ? 2 : 1;
        g_autoptr(Source) edited = source_apply(round->subject.source, pair, taken);
        Source *swept = round->grammar->sweep(&round->subject, edited);

        if (swept) {
            g_clear_pointer(&accepted, source_unref);
            accepted = swept;
        }
    }
    return accepted;
}

static inline void run_passes(const Source *start, const Grammar *grammar, guint seed)
{
    SearchOptions options = {grammar, .zones = 1 << ZONE_USER | 1 << ZONE_LIBRARY,
                             .code_matters = seed & 1, .ptx_is_read = seed & 2};
    g_autoptr(Facts) facts = facts_new();
    g_autoptr(Source) source = source_ref(start);

    for (guint i = 0; source && i < FUZZ_ROUNDS; i++) {
        g_autoptr(Round) round = round_new(source, facts, &options, true, i == 0);

        print_in_every_style(source);
        source_unref(source);
        source = try_offers(round, seed + i);
    }
}
