#pragma once

#include "reducer/cuda/tree.h"

/* Grammar.estimate: what each edit would orphan, and how its size and place change its odds. */
void cuda_estimate(const Subject *subject, EditList *edits);
