/* Has libclang parse a source file as nvcc would see it. */
#pragma once

#include "sys/words.h"

#include <clang-c/Index.h>

typedef struct {
    CXIndex index;
    const char *path;
    const char *cache; /* a folder that the checks of one run share, or NULL */
    bool is_cuda;
    const Words *arguments;
    const GArray *texts; /* of struct CXUnsavedFile: read in place of those files; may be NULL */
    unsigned options;    /* of CXTranslationUnit_Flags */
} Parser;

/* `architecture` is a value for __CUDA_ARCH__, or NULL for the host side. */
enum CXErrorCode parse_file(const Parser *parser, const char *architecture,
                            CXTranslationUnit *unit);
