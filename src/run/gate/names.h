/* Finds the names and strings in a reproducer that may be the user's, and rewrites them in place.
 * What is plainly the language's own (keywords, opcodes, registers, constraints) is passed over. */
#pragma once

#include "reducer/source.h"

/* `name` is an identifier, or the content of a string after one `"`. `looks_declared` is a guess
 * that this very place declares it. Returns the new identifier, anything to blank the string, or
 * NULL to leave it. */
typedef const char *(*Renamer)(const char *name, bool looks_declared, void *data);

/* Comments are dropped. A blanked string keeps its length. */
char *rewrite_names(const char *text, Language language, Renamer renamer, void *data);

static inline bool name_is_string(const char *name)
{
    return name[0] == '"';
}
