/* One version of the source, with all that the passes offer for it. */
#pragma once

#include "reducer/search.h"

/* An edit that removes more than this share of the weight is bold. */
#define BOLD_SHARE 0.25

typedef struct Belief Belief;

typedef struct {
    const Edit *edit;
    double gain;     /* the weight that we expect it to remove */
    bool grows;      /* unless the sweep pays for it */
    bool is_bold;    /* would remove much of the source */
    bool is_suspect; /* deletes a TOKEN_SUSPECT */
    guint64 context; /* a hash of the tokens that it touches, and of those near them */
    /* Set by the chooser. */
    Belief *belief;
    bool is_doomed;
} Offer;

typedef struct {
    Subject subject;
    const Grammar *grammar;
    EditList *edits;
    GArray *offers; /* of Offer */
    guint64 weight;
    bool has_all_passes; /* false while some wait for a smaller source */
    gint references;
} Round;

Round *round_new(const Source *source, const Facts *facts, const SearchOptions *options,
                 bool all_passes, bool is_first);
Round *round_ref(Round *round);
void round_unref(Round *round);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Round, round_unref)

guint64 source_weight(const Source *source, const Grammar *grammar);
