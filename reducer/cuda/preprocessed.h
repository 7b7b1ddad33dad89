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

/* Two questions with separate answers: whose a header is, and whether it is bulk. */
typedef struct {
    /* For one that the preprocessor does not call a system header: is it the toolkit's? */
    bool (*is_toolkits)(const char *path, const void *data);
    const void *data;
    bool own_are_bulk; /* the user's own headers go to ZONE_LIBRARY too, with TOKEN_OWN */
} HeaderRules;

/* Appends to `inclusions`, a GArray of Inclusion. Source.files are as the line markers have them.
 */
Source *source_from_preprocessed(const char *text, const HeaderRules *rules, GArray *inclusions);
