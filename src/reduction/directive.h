#pragma once

#include "reduction/context.h"

/* For an error of the preprocessor: the directive or line that it names, after the #defines that
 * this uses. NULL for other failures. */
Source *directive_alone(Context *context);
