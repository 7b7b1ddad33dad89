/* Objects cannot be reduced, so a link of objects becomes one command over their sources. */
#pragma once

#include "cuda/compile.h"
#include "intake/database.h"

bool link_has_objects(const Invocation *invocation);

/* Runs the link. If it fails in the device linker, returns a command that compiles and links the
 * sources and is seen to fail the same way. If it passes, or fails in a source of its own, returns
 * a copy. `known` tells how each object was made; failing that, k.o is taken to come from k.cu. */
Invocation *link_from_sources(const Invocation *link, const Database *known,
                              const CompileOptions *options, GError **error);
