/* nvcc's flags, as libclang needs them. */
#pragma once

#include "cuda/invocation.h"

typedef enum { INPUT_NONE, INPUT_C, INPUT_CPP, INPUT_CUDA } InputKind;

/* Of one of the invocation's inputs. A header counts as CUDA; PTX and objects as none. */
InputKind input_kind(const Invocation *invocation, const char *input);

/* The values of __CUDA_ARCH__, as in "750,900a", or "-" for plain C or C++; then the flags. */
Words *clang_arguments(const Invocation *invocation, InputKind kind);
