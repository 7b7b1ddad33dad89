/* Problems that the user can fix. They travel up to `main`, which prints them once. */
#pragma once

#include <glib.h>
#include <stdbool.h>

#define PTXBISECT_ERROR g_quark_from_static_string("ptxbisect")

typedef enum {
    ERROR_INPUT,       /* bad usage or input: exit 2 */
    ERROR_MACHINE,     /* no nvcc, a full disk, the wrong host compiler: exit 3 */
    ERROR_INTERRUPTED, /* a signal arrived; `main` raises it again */
} ErrorCode;

/* Sets `error` and returns false, so that a caller can return the result. */
bool error_set(GError **error, ErrorCode code, const char *format, ...) G_GNUC_PRINTF(3, 4);
