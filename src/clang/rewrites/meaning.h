/* What the code of a file declares, calls, stores and returns, as libclang resolved it. A patched
 * file must have all that the original has. */
#pragma once

#include "sys/json.h"
#include "clang/rewrites/unit.h"

/* A list with an object for each file that may be patched, empty unless `is_wanted` at its index.
 * It maps a line such as "mark: calls Marks::at: bool &(int)" to how often that is so. */
json_t *describe_meanings(const Unit *unit, const bool *is_wanted);
