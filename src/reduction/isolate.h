/* From the failing compile to the first small source that fails the same way. */
#pragma once

#include "reduction/trial.h"

typedef struct {
    Source *source;
    Outcome *outcome;
    Facts *facts; /* of `source`, or NULL */
    char *ptx;    /* for a ptxas failure: what cicc made of `source`, if that has line info */
    Libraries *libraries;
} Isolated;

/* Reads the text that the trial's shortcut starts from, and prunes it as far as the failure allows.
 * NULL when the failure does not show on that text. */
Isolated *isolate(Trial *trial);

void isolated_free(Isolated *isolated);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Isolated, isolated_free)
