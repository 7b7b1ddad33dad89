/* Finds the user's own libnvrtc. Only ptxbisect-nvrtc ever loads it, since it is what crashes. */
#pragma once

#include "cuda/toolkit.h"

#define NVRTC_PROGRAM "ptxbisect-nvrtc"
/* Tells that program which library to load: what nvrtc_library takes as `place`. */
#define NVRTC_VARIABLE "PTXBISECT_NVRTC"

/* The library that `place` is or holds: a toolkit, a Python environment or a plain folder. For
 * NULL, the first in NVRTC_VARIABLE, the active Python environment, LD_LIBRARY_PATH, the toolkit in
 * use and the system. None is an ERROR_MACHINE. */
char *nvrtc_library(const char *place, GError **error);

/* That library as a toolkit, which has no nvcc. */
Toolkit *nvrtc_toolkit(const char *place, GError **error);

/* The path of NVRTC_PROGRAM. */
const char *nvrtc_program(void);
