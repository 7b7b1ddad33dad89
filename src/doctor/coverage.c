/* The runtime loads each registered fatbin by itself, so each that holds anything needs code for
 * the GPU. Code that is kept as data is the program's to choose from, and can only speak for the
 * file. */
#include "doctor/coverage.h"

typedef struct {
    guint needed;  /* registered fatbins that are not empty */
    guint running; /* those of them that have code for the GPU */
    guint unknown; /* those of the rest that have code which may run there */
    bool has_data, data_runs, has_unreadable;
} Tally;

static const DeviceCode *code_at(const Binary *binary, guint index)
{
    return &g_array_index(binary->codes, DeviceCode, index);
}

/* LTO code has yet to be linked, which can be done for any later GPU. */
static bool serves(DeviceCode code, guint sm)
{
    code.kind = code.kind == CODE_LTO ? CODE_PTX : code.kind;
    return device_code_is_promised_to_run_on(&code, sm);
}

/* Counts the fatbin whose codes begin at `start`, and returns where the next one's do. */
static guint count_module(const Binary *binary, guint start, guint sm, Tally *tally)
{
    const DeviceCode *first = code_at(binary, start);
    bool runs = false, has_unknown = false, has_empty = false, has_full = false;
    guint end = start;

    for (; end < binary->codes->len && code_at(binary, end)->module == first->module; end++) {
        const DeviceCode *code = code_at(binary, end);

        runs |= serves(*code, sm);
        tally->has_unreadable |= code->kind == CODE_UNKNOWN;
        has_unknown |= code->kind == CODE_UNKNOWN || device_code_runs_on(code, sm);
        has_empty |= code->content == CONTENT_EMPTY;
        has_full |= code->content == CONTENT_SOME || code->kind == CODE_UNKNOWN;
    }
    if (first->is_data) {
        tally->has_data = true;
        tally->data_runs |= runs;
    } else if (has_full || !has_empty) {
        tally->needed++;
        tally->running += runs;
        tally->unknown += !runs && has_unknown;
    }
    return end;
}

static const char *why_unknown(const Tally *tally)
{
    if (tally->has_unreadable)
        return "some is in a form that ptxbisect cannot read";
    if (tally->unknown > 0)
        return "NVIDIA does not promise that a desktop's cubin runs on a Tegra";
    return "it loads its code by itself, and may have more than can be seen";
}

Problem *coverage_problem(const Binary *binary, const DeviceCode *target, const char *gpu)
{
    g_autoptr(Words) architectures = binary_architectures(binary);
    g_autofree char *list = words_join(architectures, ", ");
    g_autofree char *cure =
        g_strdup_printf("rebuild with -gencode arch=compute_%u%.1s,code=sm_%u%.1s", target->sm,
                        &target->suffix, target->sm, &target->suffix);
    Tally tally = {0};

    for (guint at = 0; at < binary->codes->len;)
        at = count_module(binary, at, target->sm, &tally);

    guint lacking = tally.needed - tally.running - tally.unknown;
    bool some_runs = tally.running > 0 || tally.data_runs;
    if (lacking > 0 && !some_runs && tally.unknown == 0)
        return problem_new("no-code-for-gpu", GRAVITY_PROBLEM, cure,
                           "%s has no code for %s, only for %s", binary->path, gpu, list);
    /* Libraries do keep kernels for one architecture in a fatbin of their own. */
    if (lacking > 0)
        return problem_new("no-code-for-gpu", GRAVITY_NOTE, cure,
                           "%u of the %u fatbins in %s have no code for %s", lacking, tally.needed,
                           binary->path, gpu);
    if (tally.unknown > 0 || (tally.has_data && !some_runs))
        return problem_new("unknown-code", GRAVITY_NOTE, "try it on that GPU",
                           "whether %s has code for %s is unknown: %s", binary->path, gpu,
                           why_unknown(&tally));
    return NULL;
}
