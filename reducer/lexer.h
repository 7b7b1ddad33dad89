/* Cuts text into tokens without ever failing: what fits no rule is a punctuator of one byte. */
#pragma once

#include "reducer/source.h"

/* Appends to `tokens`, a GArray of Token, with lines counted from 1 and file 0. */
void lex(Language language, const char *text, GArray *tokens);
