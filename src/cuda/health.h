/* Tells a sick machine from a compiler bug. */
#pragma once

#include "cuda/compile.h"
#include "cuda/problem.h"

/* Returns false when `failure` is not the compiler's fault: with an ERROR_MACHINE that names the
 * cause and the cure, or an ERROR_INPUT for a missing source or header. When all is well it costs
 * at most one tiny compile. */
bool health_check(const Invocation *invocation, const Outcome *failure,
                  const CompileOptions *options, GError **error);

/* Says why `nvcc --dryrun` failed, from what it printed. Always sets `error` and returns false:
 * ERROR_INPUT for a bad flag, ERROR_MACHINE where the toolkit or the host compiler is at fault. */
bool health_explain_refusal(const Invocation *invocation, const char *log, GError **error);

/* Why a known-good file does not get through the stage of `failure`, or through every stage when
 * that is NULL. Returns NULL when it does. */
Problem *health_try_known_good(const Invocation *invocation, const Outcome *failure,
                               const CompileOptions *options);

/* NULL when nvcc and its ptxas are of one release. */
Problem *health_mixed_toolkit(const Toolkit *toolkit);
