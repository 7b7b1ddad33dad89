/* Generated and preprocessed files have `#line 12` or `# 12 "x.cu"` in them, after which a compiler
 * gives each line another number and file. This leads back to where the line really stands. */
#pragma once

#include "judge/program.h"

typedef struct LineMap LineMap;

LineMap *line_map_new(const Program *snapshot);

/* The one of its files in which the compiler's `path` and `*line` stand, or NULL; `*line` becomes
 * the line there. Directives can give many lines one number: then the one with most `clues` on it
 * wins.
 */
const char *line_map_find(const LineMap *map, const char *path, guint *line, const Words *clues);

/* Whether a preprocessor has put the text of `path` into one of the files. */
bool line_map_holds(const LineMap *map, const char *path);

void line_map_free(LineMap *map);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(LineMap, line_map_free)
