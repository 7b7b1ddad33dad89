/* Several translation units as one source, each after the first opened by a TOKEN_FILE. The passes
 * then edit a declaration and its uses in all of them together. */
#pragma once

#include "reducer/print.h"

/* `units` is of Source. Ids stay distinct, and files of one path become one. */
Source *source_join(const GPtrArray *units);

guint source_unit_count(const Source *source);

/* The text of each unit; the array frees them. */
GPtrArray *printed_units(const Printed *printed, const Source *source);
