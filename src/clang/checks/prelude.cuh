// What the checks have libclang read before a CUDA source, in place of nvcc's own header.
#pragma clang system_header
#if __clang_major__ < 22
#define _NV_RSQRT_SPECIFIER
#endif
#include <__clang_cuda_runtime_wrapper.h>

// nvcc's own header brings these in, and has min and max for the host too.
#include <surface_indirect_functions.h>
#include <assert.h>
#include <stdio.h>
#include <time.h>
#define __NUMBERS template <class _A, class _B, class = char[__is_arithmetic(_A) && \
                                                            __is_arithmetic(_B) ? 1 : -1]>
__NUMBERS __host__ auto min(_A a, _B b) -> decltype(a + b);
__NUMBERS __host__ auto max(_A a, _B b) -> decltype(a + b);
#undef __NUMBERS

#undef __managed__
#define __managed__ __device__

// clang refuses `__shared__ cuda::barrier b`, and drops every statement that uses it.
#undef __shared__
#define __shared__ __attribute__((annotate("__shared__")))
#undef __cluster_dims__
#define __cluster_dims__(...)
