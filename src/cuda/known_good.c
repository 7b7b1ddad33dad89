/* The file is given as few of the user's flags as possible: a flag that crashes the compiler on any
 * input is still a compiler bug. */
#include "cuda/known_good.h"

#include "cuda/resources.h"
#include "sys/text.h"

/* Every toolkit from 12.0 takes this for its default architecture. */
static const char good_ptx[] = ".version 7.0\n.target sm_50\n.address_size 64\n"
                               ".visible .entry good(.param .u64 p)\n"
                               "{ .reg .b64 a; ld.param.u64 a, [p]; st.u64 [a], a; ret; }\n";
static const char good_cuda[] = "__attribute__((global)) void good(float *p) { *p += 1; }\n";

static bool is_part_of_setup(const Flag *flag)
{
    return flag->role == ROLE_HOST_COMPILER || flag->role == ROLE_HOST_FLAGS ||
           text_matches(flag->name, "^(I|isystem|std|allow-unsupported-compiler|target-dir|ldir|"
                                    "noprof|forward-unknown-.*)$");
}

/* nvcc's own header is most of the cost. A crash needs it only to meet the same limits. */
static bool needs_headers(const Outcome *failure)
{
    g_autoptr(Words) limits = resources_limits_in_force();

    return limits->len > 0 || (failure->kind != OUTCOME_CRASH && failure->kind != OUTCOME_ICE) ||
           (failure->stage != STAGE_CUDAFE && failure->stage != STAGE_CICC);
}

static const char *phase_reaching(Stage stage)
{
    switch (stage) {
    case STAGE_CICC:
        return "-ptx";
    case STAGE_FATBINARY:
        return "-fatbin";
    case STAGE_NVLINK:
        return "-dlink";
    default:
        return "-c";
    }
}

static Words *cuda_flags(const Invocation *invocation, const Outcome *failure)
{
    Words *flags = words_of(failure ? phase_reaching(failure->stage) : "-c", NULL);

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];

        if (is_part_of_setup(flag))
            words_extend(flags, flag->words);
    }
    /* The host flags may hold -Werror, and a warning here says nothing about the machine. */
    words_add(flags, "-w");
    if (failure && !needs_headers(failure))
        words_add(flags, "-D__CUDA_RUNTIME_H__");
    return flags;
}

Outcome *known_good_compile(const Invocation *invocation, const Outcome *failure,
                            const CompileOptions *options, GError **error)
{
    bool only_ptxas = invocation->tool == TOOL_PTXAS || (failure && failure->stage == STAGE_PTXAS);
    g_autoptr(Words) flags = only_ptxas ? words_new() : cuda_flags(invocation, failure);
    g_autoptr(Invocation) plain = invocation_with_flags(invocation, flags);
    g_autoptr(Outcome) any_architecture = failure ? outcome_copy(failure) : NULL;
    CompileOptions same = {options->limits, .cancel = options->cancel, .up_to = any_architecture};

    if (any_architecture)
        g_clear_pointer(&any_architecture->architecture, g_free);
    if (!only_ptxas)
        return compile_text(plain, "good.cu", good_cuda, &same, error);
    plain->tool = TOOL_PTXAS;
    return compile_text(plain, "good.ptx", good_ptx, &same, error);
}
