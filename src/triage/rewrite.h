/* A small change to one of the user's files, as src/clang/rewrites/ proposed it. */
#pragma once

#include "sys/json.h"
#include "triage/workspace.h"

typedef struct {
    guint start, end; /* bytes */
    char *text;
} Replacement;

typedef struct {
    const UserFile *file;
    guint line;
    char *description;
    GArray *replacements; /* of Replacement */
} Rewrite;

Rewrite *rewrite_from_json(const Workspace *workspace, const json_t *proposed);
void rewrite_free(Rewrite *rewrite);

bool rewrites_overlap(const Rewrite *a, const Rewrite *b);

/* The text of each of the workspace's files after the rewrites, no two of which overlap. */
Words *rewrites_apply(const Workspace *workspace, const GPtrArray *rewrites);
