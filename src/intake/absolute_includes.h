/* An #include of an absolute path, as CMake writes for unity builds, would go on reading the
 * original. In a record such a path gets a prefix that makes it a name on the include path. That
 * works from any file, in either kind of quotes, and through a macro. */
#pragma once

#include "intake/mirror.h"

typedef struct {
    const Mirror *mirror;
    const char *prefix;
    GHashTable *copied; /* the real paths of the files that the compile read */
    bool found;         /* some path has been given the prefix */
} AbsoluteIncludes;

/* Rewrites the directives in the copies of those files. */
bool absolute_includes_redirect_files(AbsoluteIncludes *includes, GError **error);

/* Rewrites a directive, or a word of a command that defines a macro. */
char *absolute_includes_redirect(AbsoluteIncludes *includes, const char *text);
