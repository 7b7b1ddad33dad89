/* Scripts that take a C++ compiler's flags and run nvcc, as Kokkos's nvcc_wrapper does. */
#pragma once

#include "cuda/invocation.h"

/* Like invocation_from_command, but a wrapper is first asked for the nvcc command that it would
 * run. */
Invocation *wrapper_invocation(const Words *command, const char *directory, const char *cuda_root,
                               GError **error);
