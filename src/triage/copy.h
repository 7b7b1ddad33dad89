/* Compiles of changed copies of the user's files. */
#pragma once

#include "triage/workspace.h"

typedef enum {
    COPY_ALONE,           /* nothing but the user's files, as in annotated/ */
    COPY_WITH_NEIGHBOURS, /* and links to all that lies beside them, which later stages may read */
} CopyKind;

/* Compiles a copy of the files in which each has the text at its index in `texts`, as
 * compile_repeatedly does. Any thread may call it. */
Outcome *workspace_compile(const Workspace *workspace, const Invocation *invocation,
                           const Words *texts, CopyKind kind, const CompileOptions *options);

/* The same with neighbours, but `compiler` compiles the copy, given the command that leads there.
 */
typedef Outcome *(*CopyCompiler)(const Invocation *moved, const void *data, GError **error);
Outcome *workspace_compile_with(const Workspace *workspace, const Invocation *invocation,
                                const Words *texts, CopyCompiler compiler, const void *data);

/* The user's command for a copy of the root, to be run from that copy. */
Words *workspace_command(const Workspace *workspace);
