/* From the last candidate to a reproducer that the plain compiler has confirmed. */
#pragma once

#include "reduction/context.h"

bool verify_reproducer(Context *context, Reproducer *repro);

/* Finds out how slow the reproducer of a hang is, unless that means a long wait. */
void time_reproducer(const Context *context, Reproducer *repro);

/* The source under the fewest of the command's flags with which it fails. NULL when it does not
 * fail even with all of them. */
Reproducer *verified_reproducer(Context *context, const char *name, const Source *source,
                                const Invocation *invocation);
