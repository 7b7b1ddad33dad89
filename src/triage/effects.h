/* What the kernels of a PTX text do that can be seen from outside them. */
#pragma once

#include <stdbool.h>

/* Whether each kernel of `after` still has every kind of effect that it has in `before`: a store,
 * an atomic, a barrier, a call of a function defined elsewhere, and so on. Counts are not compared,
 * since inlining and unrolling change them. */
bool ptx_keeps_effects(const char *before, const char *after);
