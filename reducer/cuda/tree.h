/* All that the CUDA passes and the sweep know of one source: its structure, where each name
 * stands, and what is reached from where. */
#pragma once

#include "reducer/cuda/reach.h"
#include "reducer/grammar.h"

typedef struct {
    Syntax *syntax;
    GHashTable *mentions;     /* name to GArray of guint: its tokens, in order */
    GHashTable *declarations; /* name to GPtrArray of the nodes outside functions that declare it */
    GHashTable *roots;        /* see reach_everything */
    Reach *reach;
    bool has_suspects;
    bool has_library; /* more of it than of the user's code */
} CudaTree;

CudaTree *cuda_tree_new(const Source *source);
void cuda_tree_free(CudaTree *tree);

/* Never NULL. */
const GArray *tree_mentions(const CudaTree *tree, GQuark name);
const GPtrArray *tree_declarations(const CudaTree *tree, GQuark name);

/* Returns the source without the declarations in `zones` that the other zones do not reach, nor the
 * roots in `kept`, which may be NULL. */
Source *cuda_prune(const Source *source, guint zones, GHashTable *kept);
