/* What the libFuzzer targets share. Each .c file in this folder is one; `run` builds and runs them.
 */
#pragma once

#include <glib.h>
#include <stdint.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* Our readers refuse or replace a NUL byte before any parser sees it. */
static inline char *text_of_input(const uint8_t *data, size_t size)
{
    return g_strndup(size > 0 ? (const char *)data : "", size);
}
