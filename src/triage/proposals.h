/* The rewrites that libclang's reading of the user's files allows. One parse serves all kinds. */
#pragma once

#include "triage/rewrite.h"

typedef struct Proposals Proposals;

/* Of each of `kinds`, up to `limit` rewrites, the nearest to the culprit first. */
Proposals *proposals_find(const Workspace *workspace, const Words *kinds, guint limit,
                          GError **error);

/* Of Rewrite, no two of which overlap. */
GPtrArray *proposals_of_kind(const Proposals *proposals, const char *kind);

/* Parses `texts`, and returns whether each function still declares, calls, stores and returns all
 * that it did, with the same types. Any thread may ask. */
bool proposals_meaning_is_kept(const Proposals *proposals, const Words *texts);

void proposals_free(Proposals *proposals);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Proposals, proposals_free)
