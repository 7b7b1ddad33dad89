/* For edits that put one new piece of code in the place of all that the user's code starts. */
#pragma once

#include "reducer/passes/cuda/queries.h"

/* Deletes the user's kernels and host functions, and all unused declarations, but for those that
 * `code`, a GArray of Token, names. The sweep then keeps only what the new code needs. */
void start_afresh(const View *view, Edit *edit, const GArray *code);

/* The same, with `code` added at the end of the source, on behalf of the token `about`. */
void start_afresh_at_end(const View *view, Edit *edit, const GArray *code, guint about);

/* Gives new tokens the file and line of the token `about`, so that no other line counts as a
 * culprit for their sake. */
void attribute_to(const View *view, GArray *code, guint about);
