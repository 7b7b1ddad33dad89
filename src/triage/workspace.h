/* The user's own files, read once. */
#pragma once

#include "reducer/syntax.h"
#include "triage/triage.h"

typedef struct {
    char *path;       /* absolute */
    const char *name; /* its part below the workspace's root */
    guint index;      /* in Workspace.files */
    char *text;
    Source *source; /* as it was typed: macros are not expanded, and Token.id is the byte offset */
    Syntax *syntax; /* NULL for PTX */
} UserFile;

typedef struct {
    const Reduction *reduction;
    const TriageOptions *options;
    /* Holds the files, the command's folder, and the include folders that lead to the files. */
    char *root;
    GPtrArray *files; /* of UserFile */
} Workspace;

Workspace *workspace_new(const Reduction *reduction, const TriageOptions *options, GError **error);
void workspace_free(Workspace *workspace);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Workspace, workspace_free)

static inline const UserFile *workspace_file(const Workspace *workspace, guint index)
{
    return workspace->files->pdata[index];
}

/* NULL when `path` is none of the user's files. */
const UserFile *workspace_find(const Workspace *workspace, const char *path);

/* Whether `path` is one of the files, or a folder that leads to one. */
bool workspace_has_file_within(const Workspace *workspace, const char *path);

/* The text of each file, in their order. */
Words *workspace_texts(const Workspace *workspace);

/* The tokens that start on a line. */
Span user_file_line(const UserFile *file, guint line);

/* The macro that a #define token names; NULL for any other token. */
char *directive_macro_name(const Token *token);

/* The byte after the token. */
static inline guint token_end(const Token *token)
{
    return token->id + strlen(token->text);
}
