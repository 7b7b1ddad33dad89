#include "reduction/invocations.h"

#include "cuda/quoting.h"
#include "sys/files.h"

#include <string.h>

static const Step *step_before(const Plan *plan, const Step *step, Stage stage)
{
    while (step && step->stage != stage)
        step = plan_producer(plan, step);
    return step;
}

static const Step *first_step_of(const Plan *plan, Stage stage)
{
    for (guint i = 0; i < plan->steps->len; i++)
        if (((const Step *)plan->steps->pdata[i])->stage == stage)
            return plan->steps->pdata[i];
    return NULL;
}

/* The default architecture differs between toolkits, so one is always written. */
static void add_architecture(Words *flags, const Plan *plan, const Step *failed)
{
    const Step *cicc = step_before(plan, failed, STAGE_CICC);

    cicc = cicc ? cicc : first_step_of(plan, STAGE_CICC);
    if (!cicc || !cicc->architecture)
        return;

    const char *virtual = strchr(cicc->architecture, '_') + 1;
    bool has_real = failed->architecture && g_str_has_prefix(failed->architecture, "sm_") &&
                    stage_has(failed->stage, IN_PASS);
    const char *real = has_real ? strchr(failed->architecture, '_') + 1 : virtual;
    if (g_str_equal(virtual, real))
        words_addf(flags, "-arch=sm_%s", real);
    else
        words_addf(flags, "-gencode=arch=compute_%s,code=sm_%s", virtual, real);
}

static bool makes_relocatable_code(const Invocation *invocation)
{
    return invocation_find_flag(invocation, "dc") || invocation_find_flag(invocation, "dlink");
}

Invocation *invocation_for_repro(const Context *context)
{
    const Invocation *user = context->result->invocation;
    const Step *failed = context->original->failed;
    const Step *cicc = step_before(context->original->plan, failed, STAGE_CICC);
    bool links = failed->stage == STAGE_NVLINK;
    bool keeps_architectures = links || (cicc && words_contain(cicc->argv, "-olto"));
    guint dropped = ROLES(ROLE_PHASE) | ROLES(ROLE_PREPROCESSOR) | ROLES(ROLE_LANGUAGE) |
                    (links ? 0 : ROLES(ROLE_LINKER)) |
                    (keeps_architectures ? 0 : ROLES(ROLE_ARCHITECTURE));
    g_autoptr(Words) flags = words_new(), others = invocation_flag_words(user, dropped);

    if (!keeps_architectures)
        add_architecture(flags, context->original->plan, failed);
    words_extend(flags, others);
    if ((links || makes_relocatable_code(user)) && !invocation_find_flag(user, "rdc"))
        words_add(flags, "-rdc=true");
    /* A reproducer for cicc should compile whole once the bug is fixed. */
    bool is_for_gpu = cicc || (failed->stage == STAGE_PREPROCESS && failed->architecture);
    Stage last = stage_has(failed->stage, READS_SOURCE) ? STAGE_PTXAS : failed->stage;
    words_add(flags, links || (is_for_gpu && !keeps_architectures) ? stage_phase(last) : "-c");
    return invocation_with_flags(user, flags);
}

Invocation *invocation_for_anywhere(const Context *context, bool finds_neighbours)
{
    const Reduction *result = context->result;
    g_autoptr(Invocation) anchored =
        invocation_map_headers(result->invocation, invocation_anchor_path, result->invocation);
    g_autoptr(Words) others =
        invocation_flag_words(anchored, anchored->tool == TOOL_NVCC ? ROLES(ROLE_LANGUAGE) : 0);
    g_autoptr(Words) flags = words_new();

    if (finds_neighbours && result->snapshot->paths->len > result->invocation->inputs->len) {
        g_autofree char *folder = g_path_get_dirname(words_at(result->snapshot->paths, 0));

        words_add(flags, "-I");
        g_ptr_array_add(flags, quoting_path_item(folder));
    }
    words_extend(flags, others);
    return invocation_with_flags(anchored, flags);
}

Invocation *invocation_for_library(const Context *context, const Invocation *plain)
{
    g_autoptr(Invocation) anywhere = invocation_for_anywhere(context, context->headers_are_bulk);
    g_autoptr(Words) flags = invocation_flag_words(anywhere, ~ROLES(ROLE_PREPROCESSOR));
    g_autoptr(Words) others = invocation_flag_words(plain, 0);

    words_extend(flags, others);
    return invocation_with_flags(plain, flags);
}

Invocation *invocation_for_ptx(const Context *context)
{
    const Step *step = context->original->failed;
    g_autoptr(Invocation) ptxas = invocation_copy(context->result->invocation);
    g_autoptr(Words) flags = words_new();

    for (guint i = 1; i < step->argv->len; i++) {
        const char *word = words_at(step->argv, i);

        if (g_strcmp0(word, step->input) != 0)
            words_add(flags, word);
    }
    ptxas->tool = TOOL_PTXAS;
    return invocation_with_flags(ptxas, flags);
}
