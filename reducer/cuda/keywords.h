/* Classes of keywords, as lists for token_in. */
#pragma once

#define WORDS_CLASS_KEY "struct class union"
#define WORDS_CAST "static_cast reinterpret_cast const_cast dynamic_cast"
#define WORDS_ASM "asm __asm __asm__"
#define WORDS_QUALIFIER "const volatile __const __volatile__ __restrict __restrict__"
#define WORDS_SPACE                                                                                \
    "__global__ __device__ __host__ __shared__ __constant__ __managed__ __tile__ __tile_global__"
#define WORDS_TYPEOF "decltype __decltype __typeof __typeof__"

#define WORDS_BUILTIN_TYPE                                                                         \
    "void bool char short int long signed unsigned float double auto wchar_t char8_t char16_t "    \
    "char32_t __int128 __float128 _Float16 __bf16 _Complex __complex__ __signed__"

/* Specifiers that are no part of the type. */
#define WORDS_STORAGE                                                                              \
    "static extern inline __inline __inline__ __forceinline__ __noinline__ constexpr consteval "   \
    "constinit virtual explicit friend mutable register thread_local __thread __extension__ "      \
    "__grid_constant__ typedef " WORDS_SPACE

/* Each is followed by parentheses that belong to it. */
#define WORDS_ATTRIBUTE                                                                            \
    "__attribute__ __attribute __declspec alignas __align__ __launch_bounds__ __cluster_dims__ "   \
    "__maxnreg__ _Pragma"
