/* Lets the program link until src/triage, which the linker meets first, defines these. */
#include "triage/triage.h"

__attribute__((weak)) Triage *triage(G_GNUC_UNUSED const Reduction *reduction,
                                     G_GNUC_UNUSED const TriageOptions *options, GError **error)
{
    error_set(error, ERROR_INPUT, "triage is not built yet");
    return NULL;
}

__attribute__((weak)) void triage_free(G_GNUC_UNUSED Triage *triage)
{
}

__attribute__((weak)) const char *trial_result_name(G_GNUC_UNUSED TrialResult result)
{
    return "";
}

__attribute__((weak)) char *resources_describe(G_GNUC_UNUSED Resources resources,
                                               G_GNUC_UNUSED Resources baseline)
{
    return NULL;
}
