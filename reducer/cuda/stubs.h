/* Much of a large source is alive only through the bodies of functions. A function whose body is a
 * stub is still valid wherever it was, and needs nothing. */
#pragma once

#include "reducer/cuda/tree.h"

/* Of Node: the functions whose bodies no type or constant can depend on. Those that are called come
 * before their callers, as far as `facts` or the order of the source tell. */
GPtrArray *stubs_candidates(const Syntax *syntax, const Facts *facts);

/* The source with stubs for the first `count` of `functions`, and without what only those used. */
Source *stubs_apply(const CudaTree *tree, const GPtrArray *functions, guint count);

/* What to shed in one go, as a set of bits. */
enum {
    SHED_UNUSED = 1 << 0,      /* the bodies that libclang finds unused */
    SHED_DOUBTFUL = 1 << 1,    /* also those that it may have missed a use of */
    SHED_SYSTEM_CODE = 1 << 2, /* the bodies in system headers, but for suspects and device code */
};

Source *stubs_shed(const Subject *subject, guint what);
