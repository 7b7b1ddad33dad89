/* Where to look for a workaround. */
#pragma once

#include "triage/rewrite.h"

typedef enum { REACH_NEAR, REACH_ANYWHERE } Reach;

/* Of Site, with no `rewrites`: the declarations and statements within reach, the nearest to the
 * culprit first. */
GArray *sites_find(const Workspace *workspace, Reach reach);

/* Of Rewrite: the first `limit` that `propose` makes at those sites, less any that overlap. */
GPtrArray *sites_propose(const GArray *sites, Proposer propose, guint limit);
