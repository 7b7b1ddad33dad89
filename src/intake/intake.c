#include "intake/intake.h"

#include "intake/inputs.h"
#include "intake/wrapper.h"

Intake *intake(const IntakeRequest *request, GError **error)
{
    if (request->log || request->build_directory || request->nvrtc) {
        error_set(error, ERROR_INPUT, "give a file, or a command after --");
        return NULL;
    }

    g_autoptr(Invocation) invocation =
        request->command
            ? wrapper_invocation(request->command, NULL, request->cuda_root, error)
            : invocation_from_arguments(request->rest, NULL, request->cuda_root, error);
    if (!invocation || !inputs_check(invocation, error))
        return NULL;

    Intake *result = g_new0(Intake, 1);
    result->invocations = g_ptr_array_new_with_free_func((GDestroyNotify)invocation_free);
    g_ptr_array_add(result->invocations, inputs_with_ptx_target(invocation));
    return result;
}

void intake_free(Intake *intake)
{
    g_ptr_array_unref(intake->invocations);
    g_clear_pointer(&intake->scratch, scratch_free);
    g_free(intake);
}
