/* Reads the response files of one command, within limits that hold for all of them together. */
#pragma once

#include "sys/error.h"

typedef struct {
    const char *directory; /* relative names start here */
    guint depth, count;
    size_t bytes;
} ResponseFiles;

/* The text, less a byte order mark. Files that are entered before response_file_leave are nested in
 * this one; after an error there is nothing to leave. */
char *response_file_enter(ResponseFiles *files, const char *name, GError **error);
void response_file_leave(ResponseFiles *files);
