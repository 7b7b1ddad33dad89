/* Whether a file has code for a GPU. */
#pragma once

#include "cuda/problem.h"
#include "doctor/binary.h"

/* NULL when it has. `gpu` is how to speak of `target`. */
Problem *coverage_problem(const Binary *binary, const DeviceCode *target, const char *gpu);
