/* Decides which edits to try together, and learns from each verdict. Not for several threads at
 * once. */
#pragma once

#include "reducer/search/round.h"

typedef struct Chooser Chooser;

typedef struct {
    Round *round;
    GPtrArray *offers; /* of the round's; the first has the largest gain */
    bool sweeps_gently;
    /* Filled in by whoever tries it. */
    Verdict verdict;
    bool was_refused;     /* malformed or no lighter, so no compiler saw it */
    bool sweep_mattered;  /* the sweep removed something too */
    GPtrArray *blamed;    /* those of `offers` that the compiler's complaint points at */
    guint64 library_loss; /* a hash of the library tokens that go; 0 for none */
    bool is_cheap; /* its candidate is so much smaller that the compile cost next to nothing */
} Batch;

Chooser *chooser_new(const Grammar *grammar);
void chooser_free(Chooser *chooser);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Chooser, chooser_free)

/* Joins a new round's offers to what is known of their edits. */
void chooser_adopt(Chooser *chooser, Round *round);

/* NULL when every offer has failed or is being tried. */
Batch *chooser_pick(Chooser *chooser, Round *round);

/* Many different edits cut off the same piece of a library. When the failure has twice gone with
 * that piece, it is taken to lie there. */
bool chooser_foresees_loss(const Chooser *chooser, const Batch *batch);

void chooser_learn(Chooser *chooser, const Batch *batch);

void batch_free(Batch *batch);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Batch, batch_free)
