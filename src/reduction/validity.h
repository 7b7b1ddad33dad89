/* Valid code stays valid: libclang is asked about each candidate that otherwise succeeds. */
#pragma once

#include "cuda/outcome.h"
#include "reducer/source.h"

typedef struct Validity Validity;

/* NULL where the compiler's own front end has accepted every candidate that fails so. `standard` is
 * borrowed. */
Validity *validity_new(const Outcome *failure, const Source *start, const char *standard);

/* Any thread may ask. */
bool validity_holds(Validity *validity, const Source *candidate);

void validity_free(Validity *validity);
