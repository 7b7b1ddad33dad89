/* Asks libclang, in child processes, about preprocessed sources and about files. */
#pragma once

#include "cuda/invocation.h"
#include "reducer/facts.h"

/* Any thread may ask it. */
typedef struct FrontEnd FrontEnd;

/* `standard` is as -std has it. */
FrontEnd *front_end_new(const char *standard);
void front_end_free(FrontEnd *front_end);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(FrontEnd, front_end_free)

/* The wall time of all answers so far, added up. */
double front_end_busy_seconds(const FrontEnd *front_end);

/* How many questions libclang has left without an answer. */
guint front_end_dropouts(const FrontEnd *front_end);

/* NULL when libclang crashes, hangs or is missing, or once `*cancel` is set. `cancel` may be NULL.
 */
Facts *front_end_describe(FrontEnd *front_end, const Source *source, const gint *cancel);

/* The signatures of what libclang holds against the source outside the prelude, or NULL likewise.
 * With `instantiates` it also looks into the templates that nothing uses. */
Words *front_end_objections(FrontEnd *front_end, const Source *source, bool instantiates);

/* The lines that a request of src/clang/file_questions.c prints for the file at `path`, under the
 * command's flags. NULL likewise. */
char **front_end_read_file(FrontEnd *front_end, const char *request, const Invocation *invocation,
                           const char *path);
