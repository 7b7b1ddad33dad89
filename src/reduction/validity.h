/* Valid code stays valid: libclang is asked about candidates that otherwise succeed. */
#pragma once

#include "reduction/context.h"

typedef struct Validity Validity;

/* NULL where later stages have accepted every candidate that fails so. */
Validity *validity_new(const Context *context, const Source *start);

/* Any thread may ask. At first large candidates pass unread. */
bool validity_holds(Validity *validity, const Source *candidate);

/* From now on errors that the failure can hide are looked for in large candidates too. Returns
 * false if `so_far` has gained one meanwhile. */
bool validity_tighten(Validity *validity, const Source *so_far);

void validity_free(Validity *validity);
