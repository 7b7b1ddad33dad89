/* Follows the search order of ld.so(8) without loading anything: ldd would run the file's own
 * interpreter, and cannot say that a library of the wrong kind was passed over. */
#include "doctor/libraries.h"

#include "sys/process.h"
#include "sys/text.h"

#include <stdlib.h>
#include <string.h>

#define DRIVER_LIBRARY "libcuda.so.1"
#define CUDA_LIBRARY                                                                               \
    "^lib(cuda|cudart|cublas(Lt)?|cudnn\\w*|cufftw?|cufile|cupti|curand|cusolver\\w*|"             \
    "cusparse\\w*|cutensor\\w*|nccl|npp\\w+|nvJitLink|nvfatbin|nvjpeg|nvrtc|nvvm|nvidia-ml)\\.so"

typedef struct {
    const Binary *user;  /* what is being loaded */
    const char *subject; /* how to speak of it */
    const Toolkit *toolkit;
    Words *folders; /* searched before the cache */
    Words *cached;  /* every path in ld.so.cache */
} Search;

static void add_folders(Words *folders, const char *list, const char *origin)
{
    g_auto(GStrv) parts = g_strsplit_set(list ? list : "", ":;", -1);

    for (char **part = parts; *part; part++) {
        g_autofree char *rest = text_capture(*part, "^\\$(?:ORIGIN|\\{ORIGIN\\})(.*)");

        words_addf(folders, "%s%s", rest ? origin : **part ? *part : ".", rest ? rest : "");
    }
}

static char *origin_of(const Binary *binary)
{
    g_autofree char *real = realpath(binary->path, NULL);

    return g_path_get_dirname(real ? real : binary->path);
}

/* An RPATH also serves what is loaded later, where that has no RUNPATH. `inherited` holds those of
 * the files before `user`, and gains its own. */
static Words *folders_searched(const Binary *user, Words *inherited)
{
    g_autofree char *origin = origin_of(user);
    Words *folders = words_new();

    if (!user->runpath) {
        add_folders(folders, user->rpath, origin);
        words_extend(folders, inherited);
        add_folders(inherited, user->rpath, origin);
    }
    add_folders(folders, g_getenv("LD_LIBRARY_PATH"), origin);
    add_folders(folders, user->runpath, origin);
    return folders;
}

static Words *cached_libraries(void)
{
    g_autoptr(Words) argv = words_of("/sbin/ldconfig", "-p", NULL);
    g_autoptr(Process) process = process_ask(argv, NULL);
    g_auto(GStrv) lines = g_strsplit(process->log, "\n", -1);
    Words *paths = words_new();

    for (char **line = lines; *line; line++) {
        if (strstr(*line, " => "))
            words_add(paths, strstr(*line, " => ") + strlen(" => "));
    }
    return paths;
}

/* The files whose names begin with `prefix`, in the order that the loader comes to them. */
static Words *candidates(const Search *search, const char *prefix)
{
    g_autofree char *in_path = g_strconcat("/", prefix, NULL);
    Words *paths = words_new();

    for (guint i = 0; i < search->folders->len; i++) {
        g_autoptr(GDir) folder = g_dir_open(words_at(search->folders, i), 0, NULL);

        for (const char *name; folder && (name = g_dir_read_name(folder));) {
            if (g_str_has_prefix(name, prefix))
                g_ptr_array_add(paths, g_build_filename(words_at(search->folders, i), name, NULL));
        }
    }
    for (guint i = 0; i < search->cached->len; i++) {
        if (strstr(words_at(search->cached, i), in_path))
            words_add(paths, words_at(search->cached, i));
    }
    return paths;
}

static char *in_toolkit(const Toolkit *toolkit, const char *name)
{
    static const char *const places[] = {"lib64", "lib", "nvvm/lib64"};

    for (guint i = 0; toolkit && i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(toolkit->root, places[i], name, NULL);

        if (g_file_test(path, G_FILE_TEST_EXISTS))
            return g_steal_pointer(&path);
    }
    return NULL;
}

static char *cure_for(const Search *search, const char *name)
{
    g_autofree char *own = in_toolkit(search->toolkit, name);
    g_autofree char *folder = own ? g_path_get_dirname(own) : NULL;

    if (g_str_equal(name, DRIVER_LIBRARY) || g_str_has_prefix(name, "libnvidia-"))
        return g_strdup(
            "install the NVIDIA driver (in a container, start it with --gpus), and keep "
            "stubs/ out of LD_LIBRARY_PATH");
    if (own && search->user->host_bits == 64)
        return g_strdup_printf("put %s first in LD_LIBRARY_PATH", folder);
    return g_strdup_printf(
        "install the %u-bit %s and add its folder to LD_LIBRARY_PATH, or rebuild",
        search->user->host_bits, name);
}

/* The "12.0" of a link that leads to libcudart.so.12.0.107, or NULL. */
static char *release_of_library(const char *path)
{
    g_autofree char *real = realpath(path, NULL);

    return real ? text_capture(real, "\\.so\\.(\\d+\\.\\d+)\\.\\d+$") : NULL;
}

/* What is wrong with the library that the loader would take, or NULL. */
static char *fault_of_choice(const Search *search, const char *name, const char *path)
{
    g_autofree char *real = realpath(path, NULL);
    g_autofree char *found = release_of_library(path);
    g_autoptr(Words) toolkits = binary_toolkits(search->user);

    if (real && strstr(real, "/stubs/"))
        return g_strdup_printf("the loader would take %s, a stub that serves only for linking",
                               path);
    /* The runtime gains functions in minor releases, under one name. */
    for (guint i = 0; found && g_str_has_prefix(name, "libcudart.") && i < toolkits->len; i++) {
        g_autofree char *built = text_capture(words_at(toolkits, i), "^(\\d+\\.\\d+)");

        if (built && version_compare(found, built) < 0)
            return g_strdup_printf("the loader would take %s, of CUDA %s and not %s", path, found,
                                   built);
    }
    return NULL;
}

static Problem *library_problem(const Search *search, const char *name, const char *id,
                                Gravity gravity, const char *fault)
{
    g_autofree char *cure = cure_for(search, name);

    return problem_new(id, gravity, cure, "%s needs %s, but %s", search->subject, name, fault);
}

/* `if_absent` is how grave it is that the loader has no file of this name at all. The library that
 * it would take is added to `taken`, unless that is NULL. */
static Problem *check_library(const Search *search, const char *name, Gravity if_absent,
                              GPtrArray *taken)
{
    g_autofree char *stem = text_capture(name, "^(.*?\\.so)");
    g_autoptr(Words) paths = candidates(search, stem);
    g_autofree char *misfit = NULL, *other_version = NULL;

    for (guint i = 0; i < paths->len; i++) {
        const char *path = words_at(paths, i);
        g_autofree char *base = g_path_get_basename(path);

        if (!g_str_equal(base, name)) {
            if (!other_version && !g_str_equal(base, stem))
                other_version = g_strdup_printf("the loader has only %s", path);
            continue;
        }
        if (!g_file_test(path, G_FILE_TEST_EXISTS))
            continue;

        g_autoptr(GError) error = NULL;
        g_autoptr(Binary) library = binary_open(path, &error);
        if (!library)
            return library_problem(search, name, "damaged-library", GRAVITY_PROBLEM,
                                   error->message);
        if (library->host_bits == search->user->host_bits &&
            library->machine == search->user->machine) {
            g_autofree char *fault = fault_of_choice(search, name, path);

            if (taken)
                g_ptr_array_add(taken, g_steal_pointer(&library));
            return fault ? library_problem(search, name, "library-version", GRAVITY_PROBLEM, fault)
                         : NULL;
        }
        /* The loader passes over one of another kind. */
        if (!misfit)
            misfit = g_strdup_printf(
                "%s is a %u-bit library%s", path, library->host_bits,
                library->host_bits == search->user->host_bits ? " for another processor" : "");
    }
    if (misfit)
        return library_problem(search, name, "library-bitness", GRAVITY_PROBLEM, misfit);
    if (other_version)
        return library_problem(search, name, "library-version", if_absent, other_version);
    return library_problem(search, name, "missing-library", if_absent,
                           "it is not on the loader's path");
}

/* Breadth first, as the loader goes; a name that is loaded is not looked for again. */
void libraries_check_binary(const Binary *binary, const Toolkit *toolkit, Problems *problems)
{
    g_autoptr(Words) cached = binary->needed->len > 0 ? cached_libraries() : NULL;
    g_autoptr(Words) sought = words_new(), inherited = words_new();
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func((GDestroyNotify)binary_free);

    for (guint next = 0; next <= taken->len; next++) {
        const Binary *user = next == 0 ? binary : taken->pdata[next - 1];
        g_autoptr(Words) folders = folders_searched(user, inherited);
        g_autofree char *subject =
            next == 0 ? g_strdup(user->path)
                      : g_strdup_printf("%s loads %s, which", binary->path, user->path);
        Search search = {user, subject, toolkit, folders, cached};

        for (guint i = 0; i < user->needed->len; i++) {
            const char *name = words_at(user->needed, i);

            if (words_contain(sought, name) || !strstr(name, ".so"))
                continue;
            words_add(sought, name);

            g_autoptr(Problem) problem = check_library(&search, name, GRAVITY_PROBLEM, taken);
            if (text_matches(name, CUDA_LIBRARY))
                problems_add(problems, g_steal_pointer(&problem));
        }
    }
}

void libraries_check_toolkit(const Toolkit *toolkit, bool has_driver, Problems *problems)
{
    /* We stand in for the program: it would be of our own kind, with no search path of its own. */
    g_autoptr(Binary) program = binary_open("/proc/self/exe", NULL);
    g_autoptr(Words) folders = words_new();
    g_autoptr(Words) cached = cached_libraries();
    g_autofree char *runtime = text_replace(toolkit->version, "^(\\d+).*", "libcudart.so.\\1");
    DeviceCode code = {0};

    if (!program)
        return;
    g_strlcpy(code.toolkit, toolkit->version, sizeof code.toolkit);
    g_array_append_val(program->codes, code);
    add_folders(folders, g_getenv("LD_LIBRARY_PATH"), ".");

    /* nvcc links the runtime statically unless told otherwise. */
    Search search = {program, "a program linked with -cudart shared", toolkit, folders, cached};
    if (toolkit->nvcc)
        problems_add(problems, check_library(&search, runtime, GRAVITY_NOTE, NULL));
    search.subject = "every CUDA program";
    if (has_driver)
        problems_add(problems, check_library(&search, DRIVER_LIBRARY, GRAVITY_PROBLEM, NULL));
}
