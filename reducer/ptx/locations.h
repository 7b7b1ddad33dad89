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

/* For each statement, the .loc that it rests on, or PTX_NONE: for an instruction the one in force,
 * for a .loc the one that it was inlined at. `statements` is from ptx_statements. */
guint *ptx_locations(const Source *source, const GArray *statements);
