/* Names the lines that the failure needs, and only on evidence. */
#pragma once

#include "reduction/context.h"

/* For a place that the compiler or the reduced PTX names: `way` has it first, then what is known to
 * lead there. `words` are the texts of the tokens there. It stays the first culprit. */
void culprits_say(Context *context, GPtrArray *way, const Words *words);

/* Adds to `evidence`, a set of token origins, the line that an edit of `base` cut into, given that
 * the failure went with that edit. */
void culprits_note_evidence(GHashTable *evidence, const Source *base, const Edit *edit);

/* Lists the lines of `reduced`, which came from `start`, for which there is evidence. Only for a
 * search that has run to its end. */
void culprits_rank(Context *context, const Source *start, const Source *reduced,
                   GHashTable *evidence);
