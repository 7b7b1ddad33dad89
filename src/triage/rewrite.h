/* A rewrite is a small change to one of the user's files that keeps its meaning. Each kind looks at
 * one declaration or statement and proposes rewrites, as data; workarounds.c tries them. Where a
 * kind cannot see from the text that the meaning is kept, it proposes nothing. */
#pragma once

#include "reducer/cuda/keywords.h"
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

void rewrite_free(Rewrite *rewrite);

/* Where a kind is asked to look. */
typedef struct {
    const Workspace *workspace;
    const UserFile *file;
    const Syntax *syntax;
    const Token *tokens;
    const Node *node;
    GPtrArray *rewrites; /* of Rewrite: those proposed so far */
} Site;

typedef void (*Proposer)(const Site *site);

#define SOURCE_KIND(name, function, stages, reach) void function(const Site *site);
#define FLAG_KIND(name, function, stages)
#include "triage/workarounds.def"

/* Starts a rewrite at that token. The site's list owns it. */
Rewrite *site_propose(const Site *site, guint token, const char *format, ...) G_GNUC_PRINTF(3, 4);

void rewrite_replace(Rewrite *rewrite, Span span, const char *text);
void rewrite_insert_before(Rewrite *rewrite, guint token, const char *text);

/* These give the new statement a line of its own where the old one has one, indented alike. */
void rewrite_add_statement_before(Rewrite *rewrite, const Node *node, const char *statement);
void rewrite_add_statement_after(Rewrite *rewrite, const Node *node, const char *statement);

/* Gives `directive` a line of its own before the token. */
void rewrite_add_directive(Rewrite *rewrite, guint token, const char *directive);

bool rewrites_overlap(const Rewrite *a, const Rewrite *b);

/* The text of each of the workspace's files after the rewrites, no two of which overlap. */
Words *rewrites_apply(const Workspace *workspace, const GPtrArray *rewrites);
