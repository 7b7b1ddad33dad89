#pragma once

#include "reducer/source.h"

/* For each token and the one after the last, its partner: see Syntax.partners. */
guint *brackets_match(const Source *source);
