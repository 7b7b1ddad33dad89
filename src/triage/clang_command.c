#include "triage/clang_command.h"

#include "cuda/clang_arguments.h"
#include "sys/files.h"
#include "sys/text.h"

/* `listed` has the command's values of __CUDA_ARCH__, as in "750,900a", or is "-". */
static char *side_that_failed(const Outcome *failure, const char *listed)
{
    if (g_str_equal(listed, "-"))
        return g_strdup(listed);
    if (failure->architecture)
        return text_replace(failure->architecture, "\\A\\w+_(\\d+)", "\\g<1>0");
    if (stage_has(failure->stage, ON_HOST_SIDE))
        return g_strdup("host");
    return g_strndup(listed, strcspn(listed, ","));
}

Words *rewrites_command(const Invocation *invocation, const char *input, const Outcome *failure,
                        const char *question_path)
{
    InputKind kind = input_kind(invocation, input);

    if (kind == INPUT_NONE)
        return NULL;

    g_autofree char *program = path_of_program("ptxbisect-clang");
    g_autofree char *path = path_absolute(input, invocation->directory);
    g_autoptr(Words) arguments = clang_arguments(invocation, kind);
    g_autofree char *side = side_that_failed(failure, words_at(arguments, 0));
    Words *command = words_of(program, "rewrites", question_path, path, side, NULL);

    g_ptr_array_remove_index(arguments, 0);
    words_extend(command, arguments);
    return command;
}
