/* Examines the machine. The surest test of a toolkit and its host compiler is to compile with them,
 * so that is done, and a failure is read just as a reduction would read it. */
#include "cuda/health.h"
#include "cuda/resources.h"
#include "cuda/symptoms.h"
#include "doctor/examination.h"
#include "doctor/libraries.h"
#include "sys/text.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define PROBE_CPU_SECONDS 60

/* TMPDIR itself, which nvcc will use even where our own scratch folders avoid it. */
static Problem *temporary_folder_problem(void)
{
    const char *folder = g_get_tmp_dir();
    g_autofree char *probe = g_build_filename(folder, "ptxbisect-probe-XXXXXX", NULL);
    Problem *full = resources_disk_problem(folder);

    if (full)
        return full;
    if (!g_mkdtemp(probe))
        return problem_new("unwritable-temporary-folder", GRAVITY_MACHINE,
                           "set TMPDIR to a folder that exists and is writable",
                           "cannot write to the temporary folder %s: %s", folder,
                           g_strerror(errno));
    rmdir(probe);
    if (strpbrk(folder, " \t\n\"$`,"))
        return problem_new("odd-temporary-folder", GRAVITY_PROBLEM, "set TMPDIR to a plainer name",
                           "nvcc hands the temporary folder '%s' to a shell, which misreads it",
                           folder);
    return NULL;
}

/* `who` is the way that some builds would come to `program`. */
static Problem *conflict(const Toolkit *chosen, const char *who, const char *program)
{
    g_autoptr(Toolkit) other = program ? toolkit_of_program(program, NULL) : NULL;

    if (!other || g_str_equal(other->version, chosen->version))
        return NULL;
    return problem_new("conflicting-toolkits", GRAVITY_PROBLEM,
                       "let PATH, CUDA_HOME, CUDA_PATH and CUDACXX all name one toolkit",
                       "%s is of version %s, but %s %s, of version %s", chosen->nvcc,
                       chosen->version, who, program, other->version);
}

/* CMake, PyTorch and a Makefile each look in a different place first. */
static void check_conflicts(const Toolkit *chosen, Problems *problems)
{
    static const char *const variables[] = {"CUDA_HOME", "CUDA_PATH", "CUDACXX"};
    g_autoptr(Words) in_path = toolkit_nvccs_in_path();
    g_autofree char *ptxas = g_find_program_in_path("ptxas");

    if (in_path->len == 0)
        problems_add(problems,
                     problem_new("nvcc-not-in-path", GRAVITY_PROBLEM, "add its folder to PATH",
                                 "%s is installed, but is not in PATH", chosen->nvcc));
    for (guint i = 1; i < in_path->len; i++)
        problems_add(problems, conflict(chosen, "PATH also has", words_at(in_path, i)));
    problems_add(problems, conflict(chosen, "the first ptxas in PATH is", ptxas));
    for (guint i = 0; i < G_N_ELEMENTS(variables); i++) {
        const char *place = g_getenv(variables[i]);
        g_autofree char *program = place && *place ? toolkit_program_in(place) : NULL;
        g_autofree char *who = g_strconcat(variables[i], " leads to", NULL);

        problems_add(problems, conflict(chosen, who, program));
    }
}

static void check_architectures(const Question *question, Examination *examination)
{
    const GArray *gpus = examination->environment->gpus;

    for (guint i = 0; i < question->architectures->len; i++)
        problems_add(
            examination->problems,
            architecture_lacking(examination->toolkit, words_at(question->architectures, i)));
    for (guint i = 0; question->architectures->len == 0 && i < gpus->len; i++) {
        const Gpu *gpu = &g_array_index(gpus, Gpu, i);
        g_autofree char *name = g_strdup_printf("sm_%u", gpu->sm);
        g_autoptr(Problem) lack = architecture_lacking(examination->toolkit, name);

        if (lack)
            problems_add(examination->problems,
                         problem_new(lack->id, GRAVITY_PROBLEM, "install a toolkit that has it",
                                     "%s, which the %s needs", lack->cause, gpu->name));
    }
}

/* Within a major release an older driver runs cubins, but cannot compile the newer PTX. */
static Problem *driver_problem(const Environment *environment, const Toolkit *toolkit)
{
    g_autofree char *release = text_capture(toolkit->version, "^(\\d+\\.\\d+)");
    const char *known = environment->driver_cuda;

    if (environment->driver_fault)
        return problem_new("broken-driver", GRAVITY_PROBLEM,
                           "reboot if the driver was just updated, or else reinstall it",
                           "nvidia-smi fails: %s", environment->driver_fault);
    if (!known || version_compare(known, release) >= 0)
        return NULL;

    bool same_major = strtoul(known, NULL, 10) == strtoul(release, NULL, 10);
    return problem_new("old-driver", GRAVITY_PROBLEM,
                       same_major ? "update the driver, or build for this GPU's own architecture"
                                  : "update the driver, or use an older toolkit",
                       "the driver is for CUDA %s, older than toolkit %s, whose %s", known,
                       toolkit->version,
                       same_major ? "PTX it cannot compile" : "programs will not start");
}

static Invocation *plain_invocation(const Question *question, const Toolkit *toolkit,
                                    GError **error)
{
    g_autoptr(Words) command = toolkit->nvcc ? words_of("nvcc", "-c", "good.cu", NULL)
                                             : words_of("ptxas", "good.ptx", NULL);

    if (toolkit->nvcc && question->host_compiler)
        words_addf(command, "-ccbin=%s", question->host_compiler);
    return invocation_from_command(command, NULL, toolkit->nvcc ? toolkit->nvcc : toolkit->ptxas,
                                   error);
}

static bool any_stops_compiles(const Problems *problems)
{
    for (guint i = 0; i < problems->len; i++) {
        if (((const Problem *)problems->pdata[i])->gravity >= GRAVITY_INPUT)
            return true;
    }
    return false;
}

static void check_toolkit(const Question *question, const Invocation *invocation,
                          Examination *examination)
{
    const Toolkit *toolkit = examination->toolkit;
    Problems *problems = examination->problems;
    CompileOptions options = {.limits.cpu_seconds = PROBE_CPU_SECONDS};

    if (!toolkit->nvcc)
        problems_add(problems, problem_new("no-nvcc", GRAVITY_PROBLEM,
                                           "install the CUDA toolkit to compile anything but PTX",
                                           "there is no nvcc, only %s", toolkit->ptxas));
    else if (!question->cuda_root)
        check_conflicts(toolkit, problems);
    problems_add(problems, health_mixed_toolkit(toolkit));
    /* Otherwise the compile would only say the same again. */
    if (!any_stops_compiles(problems))
        problems_add(problems, health_try_known_good(invocation, NULL, &options));
    check_architectures(question, examination);
    problems_add(problems, driver_problem(examination->environment, toolkit));
    libraries_check_toolkit(toolkit, examination->environment->driver != NULL, problems);
}

Examination *examine_machine(const Question *question)
{
    Examination *examination = examination_new();
    g_autoptr(GError) error = NULL;

    examination->toolkit = question_toolkit(question, &error);

    g_autoptr(Invocation) invocation =
        examination->toolkit ? plain_invocation(question, examination->toolkit, &error) : NULL;
    examination->environment = environment_new(invocation);
    problems_add(examination->problems, temporary_folder_problem());
    resources_add_low_limits(examination->problems);
    if (invocation)
        check_toolkit(question, invocation, examination);
    else
        problems_add(examination->problems,
                     problem_of_error(examination->toolkit ? "bad-flag" : "no-nvcc", error));
    return examination;
}
