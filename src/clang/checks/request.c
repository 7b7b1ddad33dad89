/* `ptxbisect-clang check FILE ARCHITECTURES ARGUMENT...` checks one file and answers in JSON.
 * ARCHITECTURES is a list such as "750,900" of values for __CUDA_ARCH__, or "-" for plain C or C++.
 *
 * A parse of the host side has the device functions too. The device side gets parses of its own
 * only when the user's text can tell the sides apart, since a parse costs far more than the
 * analysis. */
#include "clang/request.h"

#include "sys/json.h"
#include "sys/text.h"
#include "clang/checks/faults.h"
#include "clang/checks/unchecked.h"

#include <stdio.h>
#include <string.h>

#define VIRTUAL "/ptxbisect-virtual"

static const char prelude[] =
    "#pragma clang system_header\n"
    "#if __clang_major__ < 22\n"
    "#define _NV_RSQRT_SPECIFIER\n"
    "#endif\n"
    "#include <__clang_cuda_runtime_wrapper.h>\n"
    "#undef __managed__\n"
    "#define __managed__ __device__\n"
    /* clang refuses `__shared__ cuda::barrier b`, and drops every statement that uses it. */
    "#undef __shared__\n"
    "#define __shared__ __attribute__((annotate(\"__shared__\")))\n"
    "#undef __cluster_dims__\n"
    "#define __cluster_dims__(...)\n";

/* clang's wrapper includes the last two, which not every toolkit has. */
static const struct CXUnsavedFile virtual_files[] = {
    {VIRTUAL "/prelude.h", prelude, sizeof prelude - 1},
    {VIRTUAL "/curand_mtgp32_kernel.h", "", 0},
    {VIRTUAL "/texture_fetch_functions.h", "", 0},
};

typedef struct {
    CXIndex index;
    const char *path;
    const Words *arguments;
    json_t *findings, *unchecked;
} Request;

/* `architecture` is NULL for the host side. libclang refuses GPUs newer than itself, so it is
 * always told of sm_80, and the macro is set by hand. */
static Words *cuda_arguments(const char *architecture)
{
    Words *words = words_of("-x", "cuda", "--cuda-gpu-arch=sm_80", "-nocudainc", "-nocudalib",
                            "--cuda-path=" VIRTUAL, "-idirafter", VIRTUAL, "-Xclang",
                            "-target-sdk-version=11.0", "-Xclang",
                            "-fcuda-allow-variadic-functions", "-include", VIRTUAL "/prelude.h",
                            architecture ? "--cuda-device-only" : "--cuda-host-only", NULL);

    if (architecture) {
        words_add(words, "-U__CUDA_ARCH__");
        words_addf(words, "-D__CUDA_ARCH__=%s", architecture);
    }
    return words;
}

/* Takes `words`. NULL when the file is unchecked. */
static CXTranslationUnit parse(const Request *request, Words *words)
{
    g_autoptr(Words) arguments = words;
    g_autoptr(Words) common = words_of("-resource-dir", CLANG_RESOURCE_DIR, "-ferror-limit=0", "-w",
                                       "-fno-spell-checking", "-fbracket-depth=1024", NULL);
    CXTranslationUnit unit = NULL;

    words_extend(arguments, common);
    words_extend(arguments, request->arguments);

    enum CXErrorCode code = clang_parseTranslationUnit2(
        request->index, request->path, (const char *const *)arguments->pdata, (int)arguments->len,
        (struct CXUnsavedFile *)virtual_files, G_N_ELEMENTS(virtual_files),
        CXTranslationUnit_KeepGoing, &unit);
    g_autofree char *problem = code == CXError_Success ? unit_fatal_problem(unit)
                               : code == CXError_Crashed
                                   ? g_strdup("libclang crashed on it")
                                   : g_strdup("libclang refused its compiler flags");
    if (!problem)
        return unit;
    add_unchecked_file(request->unchecked, request->path, problem);
    clang_disposeTranslationUnit(unit);
    return NULL;
}

typedef struct {
    CXTranslationUnit unit;
    bool found;
} SideSearch;

static void search_file(CXFile file, G_GNUC_UNUSED CXSourceLocation *stack,
                        G_GNUC_UNUSED unsigned depth, CXClientData data)
{
    SideSearch *search = data;
    size_t size = 0;

    if (!search->found &&
        !clang_Location_isInSystemHeader(clang_getLocation(search->unit, file, 2, 1))) {
        const char *text = clang_getFileContents(search->unit, file, &size);

        search->found = text && text_matches(text, TELLS_SIDES_APART);
    }
}

static bool sides_differ(CXTranslationUnit unit)
{
    SideSearch search = {unit, false};

    clang_getInclusions(unit, search_file, &search);
    return search.found;
}

/* Takes `unit`. */
static void analyse(const Request *request, CXTranslationUnit unit, Side sides)
{
    g_autoptr(Program) program = program_new(unit, sides);
    g_autoptr(Faults) faults = faults_new();

    find_unchecked(program, request->unchecked);
    explore_program(program, faults);
    faults_to_json(faults, request->findings);
    clang_disposeTranslationUnit(unit);
}

static void check_file(const Request *request, const char *list)
{
    bool is_cuda = !g_str_equal(list, "-");
    CXTranslationUnit unit = parse(request, is_cuda ? cuda_arguments(NULL) : words_new());

    if (!unit)
        return;

    bool has_two_sides = is_cuda && sides_differ(unit);
    g_auto(GStrv) architectures = g_strsplit(list, ",", -1);
    analyse(request, unit, has_two_sides ? SIDE_HOST : SIDE_BOTH);
    for (guint i = 0; has_two_sides && architectures[i]; i++) {
        unit = parse(request, cuda_arguments(architectures[i]));
        if (unit)
            analyse(request, unit, SIDE_DEVICE);
    }
}

int request_check(int argc, char **argv)
{
    if (argc < 2)
        return 2;

    g_autoptr(Words) arguments = words_from_strv(argv + 2);
    g_autoptr(json_t) answer = json_pack("{s:[], s:[]}", "findings", "unchecked");
    Request request = {clang_createIndex(1, 0), argv[0], arguments,
                       json_object_get(answer, "findings"), json_object_get(answer, "unchecked")};

    check_file(&request, argv[1]);
    clang_disposeIndex(request.index);
    return json_dumpf(answer, stdout, 0) == 0 && fflush(stdout) == 0 ? 0 : 3;
}
