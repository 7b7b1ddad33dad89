/* The first look at a command's inputs, so that a plain mistake gets a plain answer. */
#pragma once

#include "cuda/invocation.h"

/* Refuses an input that is missing, or a source that is empty, binary or UTF-16. */
bool inputs_check(const Invocation *invocation, GError **error);

/* For PTX given with no architecture: a copy with the file's own .target, since ptxas's default
 * refuses most files. Otherwise a plain copy. */
Invocation *inputs_with_ptx_target(const Invocation *invocation);
