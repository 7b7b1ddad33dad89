/* Leads from reduced PTX back to the lines of CUDA that it was compiled from. */
#pragma once

#include "reducer/source.h"

typedef struct {
    const char *path; /* interned; as the .file directive gives it */
    guint line;
} SourceLine;

/* Returns a GArray of SourceLine, without repeats: the lines of those instructions of `original`
 * that survive in `reduced`, and of the calls through which they were inlined. It is empty unless
 * `original` has .loc directives, as with -lineinfo. */
GArray *ptx_source_lines(const Source *original, const Source *reduced);
