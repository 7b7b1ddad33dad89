/* From the failing compile to the first small source that fails the same way. */
#pragma once

#include "reduction/route.h"

typedef struct {
    Source *source;
    Outcome *outcome;
    Facts *facts; /* of `source`; empty where libclang had nothing to say */
    Clues clues;  /* that its compile was asked for */
    char *ptx;    /* for a ptxas failure: what cicc made of `source` */
    Libraries *libraries;
} Isolated;

/* Reads the text that the route's shortcut starts from, and prunes it as far as the failure allows.
 * A resumed run starts from its best source. NULL when the failure does not show on that text. */
Isolated *isolate(Route *route);

void isolated_free(Isolated *isolated);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Isolated, isolated_free)
