/* Which toolkits each kernel is compiled with. Each is looked for once, and only if it is needed.
 */
#pragma once

#include "nightly/night.h"

typedef struct Columns Columns;

/* Adds to night->columns as kernels ask for toolkits. */
Columns *columns_new(Night *night);

/* Of Column, borrowed; never empty. */
GPtrArray *columns_of_kernel(Columns *columns, const Kernel *kernel, GError **error);

/* The folders in which toolkits and libraries are looked for. */
const Words *columns_places(const Columns *columns);

void columns_sort(Columns *columns);

void columns_free(Columns *columns);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Columns, columns_free)
