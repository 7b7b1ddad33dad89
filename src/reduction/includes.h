/* Which header each #include of the user's files leads to, as libclang's preprocessor resolves it
 * under the command's flags. Unlike the compiler's output, that tells of NVRTC's too, and of an
 * #include that a guard makes void. */
#pragma once

#include "reduction/front_end.h"

typedef struct {
    char *header; /* absolute */
    bool enters;  /* on some side of the compile; otherwise the header has been read before */
} Include;

typedef struct {
    GHashTable *by_place;
    Words *ordinary; /* the headers that are no system headers */
} Includes;

/* Empty when `invocation` is NULL, or libclang has no answer. */
Includes *includes_new(FrontEnd *front_end, const Invocation *invocation);

/* NULL where no #include is carried out on that line, as in a branch that is switched off. */
const Include *includes_at(const Includes *includes, const char *path, guint line);

void includes_free(Includes *includes);
