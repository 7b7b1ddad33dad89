#pragma once

#include "reduction/context.h"

/* The inputs as they are written, macros and all, with the user's own headers in place of their
 * #includes. */
Source *flatten_user_files(const Context *context, GError **error);
