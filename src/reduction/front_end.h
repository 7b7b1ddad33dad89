/* Asks libclang, in a child process, about a source whose text is preprocessed. */
#pragma once

#include "reducer/facts.h"
#include "sys/words.h"

/* `standard` is as -std has it. NULL when libclang crashes, hangs or is missing. */
Facts *front_end_describe(const Source *source, const char *standard);

/* The signatures of what libclang holds against the source outside the prelude, or NULL likewise.
 */
Words *front_end_objections(const Source *source, const char *standard);

/* Whether one of those lies in the user's code. */
bool front_end_objects_to_user(const char *objection);
