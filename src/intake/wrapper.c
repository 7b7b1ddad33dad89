#include "intake/wrapper.h"

#include "cuda/launcher.h"
#include "sys/files.h"
#include "sys/process.h"
#include "sys/text.h"

#include <string.h>

#define WRAPPER_CPU_SECONDS 30

/* One that does not know --show would compile instead, and write into the build tree. */
static bool check_can_show(const char *program, const char *directory, GError **error)
{
    g_autofree char *path =
        strchr(program, '/') ? path_absolute(program, directory) : g_find_program_in_path(program);
    g_autofree char *script = file_read_text(path ? path : program, error);

    if (script && !strstr(script, "--show"))
        return error_set(error, ERROR_INPUT,
                         "%s is not supported: it has no --show to print its nvcc command",
                         program);
    return script != NULL;
}

/* The script runs its command without quotes, so spaces split words and nothing else is special.
 * What follows "&&" only makes the dependency file. */
static Words *words_shown(const char *output)
{
    g_autofree char *line = text_capture(output, "^(.*?\\S)(?: && .*)?\\s*\\z");
    g_auto(GStrv) vector = g_regex_split(text_pattern("\\s+"), line ? g_strstrip(line) : "", 0);

    return words_from_strv(vector);
}

static Words *unwrap(const Words *command, guint index, const char *directory, GError **error)
{
    g_autoptr(Words) settings = launcher_settings(command, index);
    bool behind_launcher = g_str_has_suffix(words_at(command, index), "kokkos_launch_compiler");
    const char *program = words_at(command, index + behind_launcher);
    g_autoptr(Words) argv = words_of(program, "--show", NULL);

    if (!check_can_show(program, directory, error))
        return NULL;
    if (behind_launcher)
        words_addf(settings, "NVCC_WRAPPER_DEFAULT_COMPILER=%s", words_at(command, index + 2));
    for (guint i = index + (behind_launcher ? 4 : 1); i < command->len; i++)
        words_add(argv, words_at(command, i));

    g_autoptr(Process) process = process_run(&(Command){.argv = argv,
                                                        .directory = directory,
                                                        .environment = settings,
                                                        .limits.cpu_seconds = WRAPPER_CPU_SECONDS});
    if (!process_succeeded(process)) {
        g_autofree char *log = text_clean(process->log);
        error_set(error, ERROR_INPUT, "%s --show failed: %.*s", program, (int)strcspn(log, "\n"),
                  log);
        return NULL;
    }

    g_autoptr(Words) shown = words_shown(process->log);
    Words *unwrapped = words_copy(command);
    g_ptr_array_set_size(unwrapped, (int)index);
    words_extend(unwrapped, shown);
    return unwrapped;
}

Invocation *wrapper_invocation(const Words *command, const char *directory, const char *cuda_root,
                               GError **error)
{
    guint index;

    if (launcher_find_compiler(command, &index) != PROGRAM_WRAPPER)
        return invocation_from_command(command, directory, cuda_root, error);

    g_autoptr(Words) unwrapped = unwrap(command, index, directory, error);
    return unwrapped ? invocation_from_command(unwrapped, directory, cuda_root, error) : NULL;
}
