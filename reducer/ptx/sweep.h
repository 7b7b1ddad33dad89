/* Removes what an edit left without a use, and refuses what it left malformed. */
#pragma once

#include "reducer/grammar.h"

Source *ptx_sweep(const Subject *base, const Source *edited);
