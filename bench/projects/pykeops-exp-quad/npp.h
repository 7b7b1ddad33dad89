// KeOps includes NPP for two constants. These stand in, so that the case needs only the compiler.
#include <cfloat>

#define NPP_MAXABS_32F FLT_MAX
#define NPP_MAXABS_64F DBL_MAX
