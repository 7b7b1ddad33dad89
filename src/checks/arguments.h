/* nvcc's flags, as libclang needs them. */
#pragma once

#include "cuda/invocation.h"

typedef enum { LANGUAGE_NONE, LANGUAGE_C, LANGUAGE_CPP, LANGUAGE_CUDA } Language;

/* Of one of the invocation's inputs. A header counts as CUDA; PTX and objects as none. */
Language language_of_input(const Invocation *invocation, const char *input);

/* What follows the file and the cache in `ptxbisect-clang check`. */
Words *check_arguments(const Invocation *invocation, Language language);
