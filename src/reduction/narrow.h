/* Cutting a million tokens down edit by edit pays for a whole compile at each step. So a large
 * source is first narrowed to the place of the failure, by guesses and by halving. */
#pragma once

#include "reduction/route.h"

/* Returns `start` itself unless that is over LARGE_TOKENS. */
Source *narrow(Route *route, const Source *start);
