/* Shell lines, launchers, the option grammar of each tool, and the text of response files. */
#include "cuda/flag.h"
#include "cuda/quoting.h"
#include "intake/shell.h"
#include "sys/text.h"
#include "tests/fuzz/target.h"

static void parse_arguments(const Words *arguments)
{
    g_autofree char *joined = words_join(arguments, " ");

    /* These would open whatever file the fuzzer happens to name. */
    if (text_matches(joined, "optf|options-file|@"))
        return;
    for (Tool tool = TOOL_NVCC; tool <= TOOL_NVRTC; tool++) {
        g_autoptr(FlagList) list = flag_list_parse(tool, arguments, "/no/such/folder", NULL);

        for (guint i = 0; list && i < list->flags->len; i++) {
            const Flag *flag = list->flags->pdata[i];

            g_assert(flag->words->len > 0);
            g_ptr_array_unref(flag_items(flag));
        }
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *text = text_of_input(data, size);
    g_autoptr(GPtrArray) commands = shell_compiler_commands(text);
    g_autoptr(Words) response = quoting_response_words(text);

    parse_arguments(response);
    for (guint i = 0; i < commands->len; i++) {
        const ShellCommand *command = commands->pdata[i];

        g_assert(command->program < command->words->len);
        g_ptr_array_unref(launcher_settings(command->words, command->program));
        command_output(command->words);
        command_source(command->words);
        parse_arguments(command->words);
    }
    return 0;
}
