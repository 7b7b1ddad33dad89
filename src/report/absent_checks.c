/* Lets the program link until src/checks, which the linker meets first, defines this. */
#include "checks/check.h"

__attribute__((weak)) Findings *check_invocation(G_GNUC_UNUSED const Invocation *invocation,
                                                 GError **error)
{
    error_set(error, ERROR_INPUT, "they are not built yet");
    return NULL;
}
