/* Whether the dynamic loader would find the CUDA libraries, and the right ones. */
#pragma once

#include "cuda/problem.h"
#include "cuda/toolkit.h"
#include "doctor/binary.h"

/* Those that `binary` names, or that its libraries do. `toolkit`, which may be NULL, is where a
 * cure looks for them. */
void libraries_check_binary(const Binary *binary, const Toolkit *toolkit, Problems *problems);

/* Those that a program built with `toolkit` would ask for. */
void libraries_check_toolkit(const Toolkit *toolkit, bool has_driver, Problems *problems);
