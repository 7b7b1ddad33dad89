/* Tells a copy that runs out of a member or a row from one that is meant to span several. */
#pragma once

#include "clang/checks/path.h"

/* Whether `size` bytes from `pointer` have to lie within `part`, which is one of the pointer's. */
bool part_binds(Path *path, Value pointer, const Part *part, Value size);
