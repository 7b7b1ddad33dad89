/* Between the tokens of a source and the lines of real files. */
#pragma once

#include "reduction/context.h"

/* An empty list of Place. */
GPtrArray *places_new(void);

/* Adds a place as a compiler names it, unless the list has it. */
void places_add(GPtrArray *places, const Context *context, const char *file, guint line);

void places_add_token(GPtrArray *places, const Context *context, const Source *source,
                      const Token *token);

/* Of guint: the tokens that came from a place, as a compiler names it. */
GArray *place_tokens(const Place *place, const Context *context, const Source *source);

/* Where such a place really stands, whatever #line calls it; NULL when that is in no file. `clues`
 * are words on that line. */
Place *place_resolve(const Place *place, const Context *context, const Words *clues);

bool place_is_in_input(const Place *place, const Context *context);

/* Whether the file is one of those in which the toolkit defines its intrinsics and types. */
bool path_holds_intrinsics(const char *path, const Context *context);

/* Adds the lines of the user's files that have a token with one of `flags`, or with 0 any token, to
 * the result's `needed`. */
void places_note_needed(Context *context, const Source *source, guint flags);

/* Fills in `snapshot`, `original_lines` and the context's view of them; and clears all that. */
void places_take_snapshot(Context *context);
void places_drop_snapshot(Context *context);
