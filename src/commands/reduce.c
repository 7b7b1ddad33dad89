#include "commands/command.h"

int command_reduce(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv, GError **error)
{
    return error_set(error, ERROR_INPUT, "reducing is not built yet");
}
