/* Asks libclang, in a child process, about a source whose text is preprocessed. */
#pragma once

#include "cuda/invocation.h"
#include "reducer/facts.h"

/* NULL when libclang crashes, hangs or is missing. */
Facts *front_end_describe(const Source *source, const Invocation *invocation);

/* The signatures of what libclang holds against the source outside the prelude, or NULL likewise. */
Words *front_end_objections(const Source *source, const Invocation *invocation);
