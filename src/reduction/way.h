/* The way to a line: the instantiations, calls or #includes that lead there from the input. Ways
 * are lists of Place as compilers name them, innermost first. */
#pragma once

#include "reduction/context.h"

/* The place of the failure's diagnostic, then what the compiler says led there. Empty when it names
 * no place. */
GPtrArray *way_of_diagnostic(const Context *context);

/* Leads on from the last place until one of the inputs is reached: by calls that libclang has seen,
 * and otherwise by #includes. */
void way_complete(GPtrArray *way, const Context *context);
