/* The user's files as a Program. A run reads them once, so that what it says holds for one version
 * of them, whatever the user edits meanwhile. */
#pragma once

#include "judge/program.h"

/* `paths` are absolute, with the inputs first. It has its neighbours. */
Program *snapshot_take(const Invocation *invocation, const Words *paths);

/* The first of its files that is no longer on disk as it was, or NULL. */
const char *snapshot_changed_file(const Program *snapshot);

/* Its command for a copy of the root at the absolute path `copy`, to be run in that copy's
 * counterpart of the command's folder. With "" it is to be run in the copy of the root itself. */
Invocation *snapshot_invocation(const Program *snapshot, const char *copy);
