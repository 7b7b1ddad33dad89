/* The source text behind cursors, for the few things that libclang does not tell. */
#pragma once

#include "clang/cursor.h"

/* The rest of the file from the cursor's first token, in a macro's definition if it comes from one.
 * Empty for a token that the preprocessor made. Borrowed from the translation unit. */
const char *text_spelled(CXCursor cursor);

/* The rest of the file from `position`; empty when that is nowhere. */
const char *text_at_position(CXTranslationUnit unit, Position position);

/* To be called before the next translation unit is read. */
void text_forget_files(void);

/* What the user wrote for `cursor`, which for a macro's is the macro's use. May be empty. */
char *text_written(CXCursor cursor);

/* Past white space, comments and line continuations. */
const char *text_skip_space(const char *text);

/* The first character of the token that follows `cursor`. */
char text_character_after(CXCursor cursor);

/* Whether `text` begins with the token `word`; if so it moves to the next one. */
bool text_take(const char **text, const char *word);

/* Past the bracket that closes the one at `text`. */
const char *text_skip_brackets(const char *text);
