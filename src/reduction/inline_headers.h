/* Makes one file of an input and its headers, with macros and conditions as they are written. */
#pragma once

#include "reduction/context.h"

/* Each of `headers`, which are absolute, stands where the preprocessor reads it. Other #includes
 * stay. */
Source *inputs_with_headers(Context *context, const Words *headers, GError **error);
