/* Prints, as JSON, the commands that ptxbisect would reduce for these arguments. With --parse, the
 * command after `--` is only parsed, so its files need not exist. */
#include "intake/intake.h"

#include "commands/options.h"
#include "sys/json.h"
#include "sys/watchdog.h"

#include <stdio.h>

static json_t *describe(const Invocation *invocation)
{
    g_autoptr(Words) words = invocation_flag_words(invocation, 0);
    json_t *flags = json_array();

    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];
        g_autoptr(Words) items = flag_items(flag);

        json_array_append_new(flags, json_pack("[o, o]", json_text(flag->name), json_words(items)));
    }
    return json_pack("{s:o, s:o, s:o, s:o, s:o, s:o}", "program",
                     json_text(invocation_program(invocation)), "directory",
                     json_text(invocation->directory), "inputs", json_words(invocation->inputs),
                     "words", json_words(words), "flags", flags, "environment",
                     json_words(invocation->environment));
}

static json_t *describe_parsed(const IntakeRequest *request, GError **error)
{
    g_autoptr(Invocation) invocation =
        invocation_from_command(request->command, NULL, request->cuda_root, error);

    return invocation ? describe(invocation) : NULL;
}

static json_t *describe_intake(const IntakeRequest *request, GError **error)
{
    g_autoptr(Intake) taken = intake(request, error);
    json_t *list = taken ? json_array() : NULL;

    for (guint i = 0; taken && i < taken->invocations->len; i++)
        json_array_append_new(list, describe(taken->invocations->pdata[i]));
    return list;
}

static json_t *run(int argc, char **argv, GError **error)
{
    g_autofree char *build = NULL, *log = NULL, *cuda = NULL;
    gboolean nvrtc = FALSE, parse = FALSE;
    const GOptionEntry entries[] = {
        {"build", 'p', 0, G_OPTION_ARG_FILENAME, (void *)&build},
        {"log", 0, 0, G_OPTION_ARG_FILENAME, (void *)&log},
        {"cuda", 0, 0, G_OPTION_ARG_FILENAME, (void *)&cuda},
        {"nvrtc", 0, 0, G_OPTION_ARG_NONE, &nvrtc},
        {"parse", 0, 0, G_OPTION_ARG_NONE, &parse},
        {NULL},
    };
    g_autoptr(Arguments) arguments = options_parse(&(Help){"intake"}, entries, argc, argv, error);

    if (!arguments)
        return NULL;

    IntakeRequest request = {arguments->rest, arguments->command, build, log, cuda,
                             nvrtc,           .jobs = 2};
    return parse ? describe_parsed(&request, error) : describe_intake(&request, error);
}

int main(int argc, char **argv)
{
    g_autoptr(GError) error = NULL;

    watchdog_start();

    g_autoptr(json_t) result = run(argc, argv, &error);
    scratch_finish();
    if (!result) {
        fprintf(stderr, "%s\n", error->message);
        return error->code == ERROR_MACHINE ? 3 : 2;
    }
    return json_dumpf(result, stdout, 0);
}
