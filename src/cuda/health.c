#include "cuda/health.h"

#include "sys/text.h"

bool health_explain_refusal(const Invocation *invocation, const char *log, GError **error)
{
    g_autofree char *clean = text_clean(log);
    g_autofree char *reason = text_capture(clean, "^nvcc (?:fatal|error) *: (.*)");
    bool machine = text_matches(clean, "[Hh]ost compiler|gpu.architecture|open output file");

    return error_set(error, machine ? ERROR_MACHINE : ERROR_INPUT,
                     "nvcc %s refuses the command: %s", invocation->toolkit->version,
                     reason ? reason : g_strstrip(clean));
}
