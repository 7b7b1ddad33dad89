/* Valid code stays valid: libclang is asked about candidates that otherwise succeed. */
#pragma once

#include "reduction/context.h"

typedef struct Validity Validity;

/* NULL where later stages have accepted every candidate that fails so. */
Validity *validity_new(const Context *context, const Source *start);

/* For a failure that only the user's script can see, which may well rest on what the code computes.
 * Candidates are files for `command`, and must bring no new undefined behaviour either. */
Validity *validity_of_files(const Context *context, const Source *start, const Invocation *command);

/* Any thread may ask. At first large candidates pass unread. */
bool validity_holds(Validity *validity, const Source *candidate);

/* From now on errors that the failure can hide are looked for in large candidates too. Returns
 * false if `so_far` has gained one meanwhile. */
bool validity_tighten(Validity *validity, const Source *so_far);

void validity_free(Validity *validity);
