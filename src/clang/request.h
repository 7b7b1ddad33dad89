/* What ptxbisect asks of its second program. Each request gets the words after its name, prints its
 * answer to standard output, and returns the exit code. */
#pragma once

#define REQUEST(name) int request_##name(int argc, char **argv);
#include "clang/requests.def"
#undef REQUEST
