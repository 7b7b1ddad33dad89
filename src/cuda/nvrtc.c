#include "cuda/nvrtc.h"

#include "sys/files.h"
#include "sys/process.h"
#include "sys/text.h"

#include <string.h>

/* pip's copy comes before conda's and the toolkit's, as it does for CuPy and Numba. */
#define LIBRARY_PATTERN                                                                            \
    "{lib/python3*/site-packages/nvidia/*/lib,.,lib,lib64,targets/*/lib,lib/*-linux-gnu}/"         \
    "libnvrtc.so*"

static char *library_in(const char *place)
{
    g_autoptr(Words) found = folder_glob(place, LIBRARY_PATTERN);

    if (g_file_test(place, G_FILE_TEST_IS_REGULAR))
        return path_absolute(place, NULL);
    return found->len ? path_absolute(words_at(found, 0), NULL) : NULL;
}

static void add_variable(Words *places, const char *name)
{
    g_auto(GStrv) folders = g_strsplit(g_getenv(name) ? g_getenv(name) : "", ":", -1);

    for (char **folder = folders; *folder; folder++)
        if (**folder)
            words_add(places, *folder);
}

static void add_prefix_of(Words *places, const char *program)
{
    g_autofree char *path = g_find_program_in_path(program);

    if (path && !g_str_has_prefix(path, "/usr/bin/"))
        g_ptr_array_add(places, path_absolute("../..", path));
}

static Words *usual_places(void)
{
    Words *places = words_new();

    add_variable(places, "VIRTUAL_ENV");
    add_variable(places, "CONDA_PREFIX");
    add_prefix_of(places, "python3");
    add_variable(places, "LD_LIBRARY_PATH");
    add_prefix_of(places, "nvcc");
    add_variable(places, "CUDA_HOME");
    add_variable(places, "CUDA_PATH");
    g_ptr_array_add(places, g_build_filename(g_get_home_dir(), ".local", NULL));
    words_add(places, "/usr/local/cuda");
    words_add(places, "/usr");
    return places;
}

char *nvrtc_library(const char *place, GError **error)
{
    const char *named = place ? place : g_getenv(NVRTC_VARIABLE);
    g_autoptr(Words) places = named ? words_of(named, NULL) : usual_places();
    char *library = NULL;

    for (guint i = 0; !library && i < places->len; i++)
        library = library_in(words_at(places, i));
    if (!library)
        error_set(
            error, ERROR_MACHINE,
            "no libnvrtc.so in %s; name it, its toolkit or its Python environment with --cuda",
            named ? named : "the usual places");
    return library;
}

Toolkit *nvrtc_toolkit(const char *place, GError **error)
{
    g_autofree char *library = nvrtc_library(place, error);

    if (!library)
        return NULL;

    g_autofree char *setting = g_strconcat(NVRTC_VARIABLE "=", library, NULL);
    g_autoptr(Words) environment = words_of(setting, NULL);
    g_autoptr(Words) argv = words_of(nvrtc_program(), "--version", NULL);
    g_autoptr(Process) process = process_run(&(Command){.argv = argv, .environment = environment});
    g_autofree char *version = text_capture(process->log, "\\bV(\\d+(?:\\.\\d+)+)");
    if (!process_succeeded(process) || !version) {
        error_set(error, ERROR_MACHINE, "%.*s", (int)strcspn(process->log, "\n"), process->log);
        return NULL;
    }

    /* The root is the library itself, as its folder may hold several. */
    Toolkit *toolkit = g_new0(Toolkit, 1);
    toolkit->ptxas = path_absolute("../../bin/ptxas", library);
    toolkit->root = g_steal_pointer(&library);
    toolkit->version = g_steal_pointer(&version);
    return toolkit;
}

const char *nvrtc_program(void)
{
    static char *path;

    if (g_once_init_enter(&path))
        g_once_init_leave(&path, path_of_program(NVRTC_PROGRAM));
    return path;
}
