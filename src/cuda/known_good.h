/* Compiles a file that no working toolkit fails on. */
#pragma once

#include "cuda/compile.h"

/* With the toolkit, host compiler and include path of `invocation`, as far as the stage of
 * `failure`; through every stage when that is NULL. NULL means that there was no plan. */
Outcome *known_good_compile(const Invocation *invocation, const Outcome *failure,
                            const CompileOptions *options, GError **error);
