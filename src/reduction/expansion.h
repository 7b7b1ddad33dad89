/* What the preprocessor knew at each line: which macros were defined, and who included the file. */
#pragma once

#include "cuda/compile.h"
#include "reduction/reduction.h"

typedef struct Expansion Expansion;

/* Runs the preprocessor of the failing pass again, as far as it gets. It is empty without one, or
 * when `failing` is NULL. */
Expansion *expansion_new(const Compilation *failing, Limits limits);
void expansion_free(Expansion *expansion);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Expansion, expansion_free)

typedef struct {
    Place *place; /* of its #define */
    char *text;   /* that directive, on one line */
    bool is_free; /* every compile has it: from the compiler, or from nvcc's own header */
} Macro;

/* From a name to its Macro, for those in effect where the preprocessor first read `place`. */
GHashTable *expansion_macros_at(const Expansion *expansion, const Place *place);

/* Adds the #includes through which the failing pass first read the file at `path`, innermost first,
 * to `places`, of Place. It does not run the preprocessor. */
void inclusions_of(const Compilation *failing, const char *path, GPtrArray *places);
