/* The preprocessor's output as a source whose tokens know their file, line and zone. */
#pragma once

#include "reducer/source.h"

/* Where the user's code includes a library. */
typedef struct {
    guint16 file; /* the user's, in Source.files */
    guint line;   /* of the #include; 0 when the command line asked for it */
    guint16 header;
    guint32 end; /* what it brought in has ids below this */
} Inclusion;

/* Whether a header that the preprocessor does not call a system header is a library's. */
typedef bool (*IsLibrary)(const char *path, const void *data);

/* Appends to `inclusions`, a GArray of Inclusion. Source.files are as the line markers have them.
 */
Source *source_from_preprocessed(const char *text, IsLibrary is_library, const void *data,
                                 GArray *inclusions);
