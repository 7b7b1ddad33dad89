/* CUDA's keywords are macros. They are put back into preprocessed text, so that the passes and the
 * reader see ordinary CUDA, and expanded again for a compiler stage. */
#pragma once

#include "reducer/source.h"

/* NULL for a token that is no such keyword. */
const char *spelling_expanded(const Token *token);

/* The keyword for `__attribute__((launch_bounds(...)))` and the like, which take arguments, or
 * NULL. Such an attribute stays as it is until it is printed for people. */
const char *spelling_of_attribute(const Token *attribute);

/* Returns a new source, with each expansion replaced by its keyword. */
Source *spellings_restore(const Source *source);
