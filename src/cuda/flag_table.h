/* What we know about each option of the compilers. */
#pragma once

#include "cuda/flag.h"

typedef enum {
    VALUE_NONE,
    VALUE_APART,        /* after a space or "=" */
    VALUE_GLUED,        /* or right after the letter: -Idir */
    VALUE_GLUED_NUMBER, /* the same for a number only: -m64, but not -mavx2 */
} ValueForm;

typedef enum {
    TREAT_KEEP,
    TREAT_ANCHOR, /* the value names a file to read, and is made absolute */
    TREAT_DROP,
    TREAT_REPLACE, /* by `replacement` */
    TREAT_EXPAND,  /* the value names response files */
} Treatment;

typedef struct {
    const char *long_name, *short_name; /* without dashes */
    ValueForm value;
    FlagRole role;
    Treatment treatment;
    const char *replacement;
} FlagSpec;

/* The option that `word` spells, or NULL. `value` gets the part of `word` that is its value, or
 * NULL. */
const FlagSpec *flag_table_find(Tool tool, const char *word, const char **value);
