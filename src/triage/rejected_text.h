/* The text that a front end rejected, before any of NVIDIA's programs has rewritten it. */
#pragma once

#include "triage/workspace.h"

typedef struct {
    const Workspace *workspace;
    const Invocation *invocation;
    const Outcome *failure;
    char *path;        /* absolute: the file that the error names */
    ProgramCopy *copy; /* of the snapshot */
    Plan *plan;        /* that compiles the copy */
    /* Preprocessed as for the failing stage, with every #define, and with line markers that name
     * the user's own files. NULL for NVRTC, which preprocesses by itself. */
    char *text;
} RejectedText;

/* NULL unless the failure is a front end's error in a source or header. */
RejectedText *rejected_text_new(const Workspace *workspace);

/* Whether `file`, as a compiler or a line marker gives it, is the one that the error names. */
bool rejected_text_is_in(const RejectedText *rejected, const char *file);

void rejected_text_free(RejectedText *rejected);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RejectedText, rejected_text_free)
