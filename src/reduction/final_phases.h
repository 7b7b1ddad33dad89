/* From the user's reduced code, with its libraries, to repro.cu, short.cu and repro.ptx. */
#pragma once

#include "reduction/route.h"

/* `libraries`, and `ptx`, what is left of the first PTX, may be NULL. Returns false when the plain
 * compiler does not confirm the result. */
bool run_final_phases(Route *route, const Libraries *libraries, const Source *users_part,
                      const Source *ptx);
