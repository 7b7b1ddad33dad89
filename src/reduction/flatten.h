#pragma once

#include "reduction/context.h"

/* The inputs as they are written, macros and all, with the `headers` in place of their #includes.
 */
Source *flatten_inputs(const Context *context, const Words *headers, GError **error);
