/* The commands under which reproducers are compiled, made from the user's. */
#pragma once

#include "reduction/context.h"

/* The user's command for one preprocessed file: the failing architecture alone, the earliest phase
 * that reaches the failing stage, and no flag that brings in code. */
Invocation *invocation_for_repro(const Context *context);

/* For a file that still has its #includes and macros, so that it compiles in any folder. With
 * `finds_neighbours` it may include the user's headers that lie beside the input. */
Invocation *invocation_for_anywhere(const Context *context, bool finds_neighbours);

/* `plain`, with the user's flags for the preprocessor again, for a file that includes a library. */
Invocation *invocation_for_library(const Context *context, const Invocation *plain);

/* ptxas alone, with the flags that the failing step had. */
Invocation *invocation_for_ptx(const Context *context);
