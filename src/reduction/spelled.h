/* The preprocessor puts all that a macro gives on the line where its use begins. This finds the
 * line on which the tokens are really written. */
#pragma once

#include "reduction/context.h"

/* `use` is a real line, and `words` the texts of tokens that the preprocessor placed on it. Returns
 * the line that spells most of them: in a macro's body, among its arguments, or else NULL for `use`
 * itself. `*is_in_body` says which. */
Place *spelled_at(Context *context, const Place *use, const Words *words, bool *is_in_body);
