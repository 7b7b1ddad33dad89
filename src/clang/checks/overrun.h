/* The checks `overread` and `overwrite`. */
#pragma once

#include "clang/checks/path.h"

/* `call` reads or writes `size` bytes from `pointer` on. */
void check_overrun(Path *path, const Node *call, Value pointer, Value size, bool writes);
