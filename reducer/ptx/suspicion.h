/* A guess at where the cause lies. Compilers fail on what they seldom see, so an instruction is the
 * more suspect the rarer its form is in the module, and the less usual its opcode is anywhere. */
#pragma once

#include "reducer/ptx/module.h"

/* Running totals, one more than there are statements: from 0 before the first to 1 after the last.
 */
double *ptx_suspicion(const PtxModule *module);
