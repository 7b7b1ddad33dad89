/* Compiles of the user's files with a change that may be a workaround: a cheap one to screen it,
 * and the whole command to verify it. Any thread may ask. */
#pragma once

#include "triage/effort.h"
#include "triage/workspace.h"

typedef struct {
    const Workspace *workspace;
    Effort effort;
    bool may_narrow; /* the failure shows in one device pass alone */
} Screen;

/* Returns whether an unchanged copy fails. If it does not, any change would pass for a cure. */
bool screen_prepare(Screen *screen, const Words *unchanged);

/* Goes no further than the failing stage and architecture. */
Verdict screen_try(Screen *screen, const Invocation *invocation, const Words *texts);

/* Whether the whole command compiles those texts. */
bool screen_verify(Screen *screen, const Invocation *invocation, const Words *texts,
                   Resources *resources);
