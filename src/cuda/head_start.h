/* nvcc takes the host pass and each device pass of a source through their stages one after the
 * other. They share nothing but a module id, so they can run side by side. */
#pragma once

#include "cuda/compile.h"

/* Runs those passes among the first `count` steps, `options->jobs` at a time. Returns for each step
 * the outcome that it would have in its turn, or NULL where it has yet to run. */
GPtrArray *head_start(const Plan *plan, guint count, const CompileOptions *options);
