#pragma once

#include "reduction/context.h"

/* Compiles the user's command, and fills in `original`, `failure` and `snapshot`. Bad input and a
 * sick machine are errors. */
bool reproduce(Context *context, GError **error);

/* A slow compile is not repeated unless there is a reason, such as a failure that stays away. */
bool reproduce_finds_flakiness(Context *context);
