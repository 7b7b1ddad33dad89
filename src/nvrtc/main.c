/* ptxbisect-nvrtc FILE [OPTIONS]: NVRTC as an ordinary compiler, which prints its log and then
 * exits or crashes. It writes no file. The few declarations needed are here, so that building
 * ptxbisect takes no CUDA header. */
#include "cuda/flag.h"
#include "cuda/nvrtc.h"
#include "sys/files.h"
#include "sys/text.h"

#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { STATUS_COMPILES, STATUS_FAILS, STATUS_INPUT, STATUS_MACHINE };

typedef struct {
    int (*version)(int *major, int *minor);
    int (*create)(void **program, const char *source, const char *name, int header_count,
                  const char *const *headers, const char *const *header_names);
    int (*compile)(void *program, int option_count, char *const *options);
    int (*log_size)(void *program, size_t *size);
    int (*log)(void *program, char *log);
    const char *(*describe)(int result);
} Nvrtc;

/* libnvrtc asks for its builtins by name, and not every package gives it a path that leads there.
 */
static void preload_builtins(const char *library, int major, int minor)
{
    g_autofree char *folder = g_path_get_dirname(library);
    g_autofree char *path = g_strdup_printf("%s/libnvrtc-builtins.so.%d.%d", folder, major, minor);

    dlopen(path, RTLD_LAZY);
}

static bool load(const char *library, Nvrtc *nvrtc, GError **error)
{
    void *handle = dlopen(library, RTLD_LAZY);

    if (!handle) {
        error_set(error, ERROR_MACHINE, "%s", dlerror());
        return false;
    }
    *nvrtc = (Nvrtc){
        dlsym(handle, "nvrtcVersion"),        dlsym(handle, "nvrtcCreateProgram"),
        dlsym(handle, "nvrtcCompileProgram"), dlsym(handle, "nvrtcGetProgramLogSize"),
        dlsym(handle, "nvrtcGetProgramLog"),  dlsym(handle, "nvrtcGetErrorString"),
    };
    return nvrtc->version || error_set(error, ERROR_MACHINE, "%s is not NVRTC", library);
}

/* NVRTC itself tells only the first two numbers. A toolkit's file name has all three. */
static void print_version(const char *library, int major, int minor)
{
    g_autofree char *real = realpath(library, NULL);
    g_autofree char *build = text_capture(real ? real : "", "\\.so\\.\\d+\\.\\d+(\\.\\d+)\\z");

    printf("NVRTC in %s, release %d.%d, V%d.%d%s\n", library, major, minor, major, minor,
           build ? build : "");
}

static int compile_source(const Nvrtc *nvrtc, const char *name, const char *source,
                          const Words *options)
{
    g_autofree char **vector = words_vector(options);
    void *program = NULL;
    size_t size = 0;
    int result = nvrtc->create(&program, skip_bom(source), name, 0, NULL, NULL);

    if (result == 0)
        result = nvrtc->compile(program, (int)options->len, vector);
    nvrtc->log_size(program, &size);

    g_autofree char *log = g_malloc0(size + 1);
    nvrtc->log(program, log);
    fputs(log, stderr);
    if (result != 0 && !*log)
        fprintf(stderr, "nvrtc: error: %s\n", nvrtc->describe(result));
    return result == 0 ? STATUS_COMPILES : STATUS_FAILS;
}

static int run(const Words *arguments, GError **error)
{
    g_autoptr(FlagList) list = flag_list_parse(TOOL_NVRTC, arguments, NULL, error);
    bool asks_version = words_contain(arguments, "--version");
    Nvrtc nvrtc;
    int major, minor;

    if (list && list->inputs->len != 1 && !asks_version)
        error_set(error, ERROR_INPUT, "usage: " NVRTC_PROGRAM " FILE [NVRTC OPTIONS]");

    g_autofree char *library = *error ? NULL : nvrtc_library(NULL, error);
    if (!list || !library || !load(library, &nvrtc, error))
        return STATUS_INPUT;
    nvrtc.version(&major, &minor);
    if (asks_version) {
        print_version(library, major, minor);
        return STATUS_COMPILES;
    }
    preload_builtins(library, major, minor);

    g_autofree char *source = file_read_text(words_at(list->inputs, 0), error);
    g_autoptr(Words) options = flags_words(list->flags, 0);
    return source ? compile_source(&nvrtc, words_at(list->inputs, 0), source, options)
                  : STATUS_INPUT;
}

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(Words) arguments = words_from_strv(argv + 1);
    g_autoptr(GError) error = NULL;
    int status = run(arguments, &error);

    if (error) {
        fprintf(stderr, NVRTC_PROGRAM ": %s\n", error->message);
        status = error->code == ERROR_MACHINE ? STATUS_MACHINE : STATUS_INPUT;
    }
    /* The library's exit handlers take time, and are no part of the compile. */
    fflush(stdout);
    _exit(status);
}
