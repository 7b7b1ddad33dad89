/* Leads from surviving tokens back to the lines of the user's files. */
#pragma once

#include "reduction/context.h"

/* Each replaces its list in the result, unless nothing of the user's is left in `source`. */
void places_note_culprits(Context *context, const Source *source);
void places_note_needed(Context *context, const Source *source);

/* Whether a line within one of the user's functions is left. */
bool places_include_statement(const Context *context, const Source *source);

/* Whether a header that is no system header still belongs to a library, by its absolute path. */
bool path_is_library(const char *path, const Invocation *invocation);

/* Fills in `user_files` and `original_lines`. */
void places_find_user_files(Context *context);
