/* A CUDA toolkit on this machine. */
#pragma once

#include "sys/error.h"
#include "sys/words.h"

typedef struct {
    char *root;    /* the folder that holds bin/ */
    char *nvcc;    /* absolute. NULL for a ptxas that stands alone, as Triton's does */
    char *ptxas;   /* absolute */
    char *version; /* "13.0.88" */
} Toolkit;

/* The toolkit in `root`; or the one that `program`, an nvcc or ptxas, belongs to. */
Toolkit *toolkit_open(const char *root, GError **error);
Toolkit *toolkit_of_program(const char *program, GError **error);

/* The first in PATH, CUDA_HOME, CUDA_PATH or the usual places. None is an ERROR_MACHINE. */
Toolkit *toolkit_find(GError **error);

/* All that are installed, and those that `places` are or hold (may be NULL): one of each version,
 * oldest first. The array frees its elements. */
GPtrArray *toolkit_list(const Words *places, GError **error);

/* The folders that nvcc adds to the include path. */
Words *toolkit_include_folders(const Toolkit *toolkit);

/* Like strcmp, by number. */
int version_compare(const char *a, const char *b);

Toolkit *toolkit_copy(const Toolkit *toolkit);
void toolkit_free(Toolkit *toolkit);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Toolkit, toolkit_free)
