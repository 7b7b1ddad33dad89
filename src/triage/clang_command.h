/* The command that has libclang look for rewrites in one input. */
#pragma once

#include "cuda/outcome.h"

/* It parses the side and architecture that failed. NULL for an input that is no source. */
Words *rewrites_command(const Invocation *invocation, const char *input, const Outcome *failure,
                        const char *question_path);
