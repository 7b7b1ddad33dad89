/* Keeps a failed compile for later: a folder with a copy of every file that it read, and a
 * compile_commands.json that names only those copies. It needs nothing of the build, and may be
 * moved. */
#pragma once

#include "cuda/compile.h"

/* Returns the new folder, in `parent`. It replaces an earlier record of the same command. */
char *record_write(const Invocation *invocation, const CompileOptions *options, const char *parent,
                   GError **error);
