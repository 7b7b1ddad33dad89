/* Where to look for a workaround first. */
#pragma once

#include "sys/json.h"
#include "clang/rewrites/unit.h"

/* Of Element: those near `places`, a list of {file, line}, the nearest first. */
GPtrArray *elements_near(const Unit *unit, const json_t *places);
