/* Lets the program link until src/reduction, which the linker meets first, defines these. */
#include "reduction/reduction.h"

__attribute__((weak)) Reduction *reduce(G_GNUC_UNUSED const Invocation *invocation,
                                        G_GNUC_UNUSED const ReductionOptions *options,
                                        G_GNUC_UNUSED Checkpoint checkpoint,
                                        G_GNUC_UNUSED void *data, GError **error)
{
    error_set(error, ERROR_INPUT, "reducing is not built yet");
    return NULL;
}

__attribute__((weak)) void reduction_free(G_GNUC_UNUSED Reduction *reduction)
{
}
