/* Examines files for what would keep them from loading. Nothing is compiled, so no toolkit is
 * needed, though a PTX file is held against the one that is there. */
#include "doctor/coverage.h"
#include "doctor/examination.h"
#include "doctor/libraries.h"

#include <stdlib.h>

static const DeviceCode *code_at(const Binary *binary, guint index)
{
    return &g_array_index(binary->codes, DeviceCode, index);
}

static Problem *bitness_problem(const Binary *binary)
{
    for (guint i = 0; i < binary->codes->len; i++) {
        if (code_at(binary, i)->bits == 32 && !code_at(binary, i)->is_data)
            return problem_new("32-bit-code", GRAVITY_PROBLEM,
                               "rebuild it without -m32, from PTX with .address_size 64",
                               "%s holds 32-bit GPU code, which a 64-bit process cannot load",
                               binary->path);
    }
    if (binary->host_bits != 32)
        return NULL;
    return problem_new("32-bit-code", GRAVITY_PROBLEM, "rebuild it without -m32",
                       "%s is 32-bit, and a 64-bit process cannot load it", binary->path);
}

/* Whether a driver for CUDA `known` can load it. A cubin asks only for the same major release. */
static bool driver_can_load(const DeviceCode *code, const char *known)
{
    g_autofree char *release = device_code_ptx_release(code);

    if (code->kind == CODE_PTX)
        return version_compare(release, known) <= 0;
    return strtoul(code->toolkit, NULL, 10) <= strtoul(known, NULL, 10);
}

static Problem *driver_problem(const Binary *binary, guint sm, const char *known)
{
    const DeviceCode *too_new = NULL;

    for (guint i = 0; known && i < binary->codes->len; i++) {
        if (!device_code_runs_on(code_at(binary, i), sm))
            continue;
        if (driver_can_load(code_at(binary, i), known))
            return NULL;
        too_new = code_at(binary, i)->is_data ? too_new : code_at(binary, i);
    }
    if (!too_new)
        return NULL;

    g_autofree char *release =
        too_new->kind == CODE_PTX ? device_code_ptx_release(too_new) : g_strdup(too_new->toolkit);
    return problem_new("old-driver", GRAVITY_PROBLEM,
                       "update the driver, or rebuild for this GPU with an older toolkit",
                       "the code for sm_%u in %s is of CUDA %s, and the driver is for %s", sm,
                       binary->path, release, known);
}

static void check_targets(const Question *question, const Binary *binary, Examination *examination)
{
    const Environment *environment = examination->environment;

    for (guint i = 0; i < question->architectures->len; i++) {
        const char *name = words_at(question->architectures, i);
        DeviceCode target = {0};

        device_code_set_architecture(&target, name);
        problems_add(examination->problems, coverage_problem(binary, &target, name));
    }
    for (guint i = 0; question->architectures->len == 0 && i < environment->gpus->len; i++) {
        const Gpu *gpu = &g_array_index(environment->gpus, Gpu, i);
        g_autofree char *name = g_strdup_printf("the %s (sm_%u)", gpu->name, gpu->sm);

        problems_add(examination->problems,
                     coverage_problem(binary, &(DeviceCode){.sm = gpu->sm}, name));
        problems_add(examination->problems,
                     driver_problem(binary, gpu->sm, environment->driver_cuda));
    }
}

static Problem *ptx_problem(const Binary *binary, const Toolkit *toolkit)
{
    g_autofree char *release = device_code_ptx_release(code_at(binary, 0));
    g_autofree char *cure = g_strdup_printf("use toolkit %s or later", release);

    if (version_compare(release, toolkit->version) <= 0)
        return NULL;
    return problem_new("unsupported-ptx-version", GRAVITY_PROBLEM, cure,
                       "the PTX version of %s is too new for ptxas %s", binary->path,
                       toolkit->version);
}

static void check_binary(const Question *question, const Binary *binary, Examination *examination)
{
    problems_add(examination->problems, bitness_problem(binary));
    if (binary->codes->len > 0)
        check_targets(question, binary, examination);
    if (examination->toolkit && g_str_equal(binary->kind, "ptx"))
        problems_add(examination->problems, ptx_problem(binary, examination->toolkit));
    libraries_check_binary(binary, examination->toolkit, examination->problems);
}

Examination *examine_files(const Question *question, const Words *paths, GError **error)
{
    g_autoptr(Examination) examination = examination_new();

    for (guint i = 0; i < paths->len; i++) {
        Binary *binary = binary_open(words_at(paths, i), error);

        if (!binary)
            return NULL;
        g_ptr_array_add(examination->binaries, binary);
    }
    examination->toolkit = question_toolkit(question, question->cuda_root ? error : NULL);
    if (question->cuda_root && !examination->toolkit)
        return NULL;
    examination->environment = environment_new(NULL);
    for (guint i = 0; i < paths->len; i++)
        check_binary(question, examination->binaries->pdata[i], examination);
    return g_steal_pointer(&examination);
}
