/* What the first compiles have shown is kept beside the verdicts, so that --resume runs only the
 * preprocessor again. */
#pragma once

#include "reduction/context.h"

/* Keeps the failure, how often it came, and a culprit that has been located. */
void first_compile_store(Context *context);

/* Fills in `original` and all that was kept. Returns false, with the context as it was, unless the
 * preprocessed text is still the same. */
bool first_compile_recall(Context *context);
