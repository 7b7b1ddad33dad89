/* The file is given as few of the user's flags as possible: a flag that crashes the compiler on any
 * input is still a compiler bug. */
#include "cuda/known_good.h"

#include "cuda/resources.h"
#include "sys/files.h"
#include "sys/text.h"

/* Every toolkit from 12.0 takes this for its default architecture. */
static const char good_ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                               ".visible .entry good(.param .u64 p)\n"
                               "{ .reg .b64 a; ld.param.u64 a, [p]; st.u64 [a], a; ret; }\n";
static const char good_cuda[] = "__attribute__((global)) void good(float *p) { *p += 1; }\n";

static bool chooses_compiler(const Flag *flag)
{
    return flag->role == ROLE_HOST_COMPILER ||
           text_matches(flag->name,
                        "^(std|stdlib|allow-unsupported-compiler|target-dir|ldir|noprof)$");
}

/* Some machines compile nothing without their --sysroot, or an -I for the toolkit's headers. */
static bool may_complete_setup(const Flag *flag)
{
    return flag->role == ROLE_HOST_FLAGS ||
           text_matches(flag->name, "^(I|isystem|forward-unknown-.*)$");
}

/* nvcc's own header is most of the cost. A crash needs it only to meet the same limits. */
static bool needs_headers(const Outcome *failure)
{
    g_autoptr(Words) limits = resources_limits_in_force();

    return limits->len > 0 || (failure->kind != OUTCOME_CRASH && failure->kind != OUTCOME_ICE) ||
           (failure->stage != STAGE_CUDAFE && failure->stage != STAGE_CICC);
}

static Words *cuda_flags(const Invocation *invocation, const Outcome *failure, bool whole_setup)
{
    Words *flags = words_of(failure ? stage_phase(failure->stage) : "-c", NULL);

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (chooses_compiler(flag) || (whole_setup && may_complete_setup(flag)))
            words_extend(flags, flag->words);
    }
    if (failure && !needs_headers(failure))
        words_add(flags, "-D__CUDA_RUNTIME_H__");
    return flags;
}

/* In the user's folder, since their flags may name paths below it. */
static Outcome *compile_with(const Invocation *invocation, Tool tool, const Words *flags,
                             const CompileOptions *options, GError **error)
{
    g_autoptr(Invocation) plain = invocation_with_flags(invocation, flags);
    g_autoptr(Scratch) scratch = scratch_new(error);

    if (!scratch)
        return NULL;

    char *path = scratch_file(scratch, tool == TOOL_PTXAS ? "good.ptx" : "good.cu");
    plain->tool = tool;
    g_ptr_array_set_size(plain->inputs, 0);
    g_ptr_array_add(plain->inputs, path);
    if (!file_write_scratch(path, tool == TOOL_PTXAS ? good_ptx : good_cuda, error))
        return NULL;
    return compile_outcome(plain, options, error);
}

Outcome *known_good_compile(const Invocation *invocation, const Outcome *failure,
                            const CompileOptions *options, GError **error)
{
    CompileOptions same = {options->limits, .cancel = options->cancel, .up_to = failure};
    g_autoptr(Words) none = words_new();

    if (invocation->tool == TOOL_PTXAS || (failure && failure->stage == STAGE_PTXAS))
        return compile_with(invocation, TOOL_PTXAS, none, &same, error);

    g_autoptr(Words) few = cuda_flags(invocation, failure, false);
    g_autoptr(Words) more = cuda_flags(invocation, failure, true);
    g_autoptr(Outcome) outcome = compile_with(invocation, TOOL_NVCC, few, &same, NULL);

    if (outcome && (outcome->kind == OUTCOME_COMPILES || more->len == few->len))
        return g_steal_pointer(&outcome);
    return compile_with(invocation, TOOL_NVCC, more, &same, error);
}
