#include "cuda/response_file.h"

#include "sys/files.h"

#include <string.h>

#define DEPTH_LIMIT 16
#define FILE_COUNT_LIMIT 1000
#define TEXT_LIMIT_MB 16

char *response_file_enter(ResponseFiles *files, const char *name, GError **error)
{
    g_autofree char *path = path_absolute(name, files->directory);

    if (files->depth == DEPTH_LIMIT) {
        error_set(error, ERROR_INPUT,
                  "response files nest more than %d deep at %s; does it name itself?", DEPTH_LIMIT,
                  path);
        return NULL;
    }

    g_autofree char *text = file_read_text(path, error);
    if (!text) {
        g_prefix_error(error, "response file: ");
        return NULL;
    }
    files->bytes += strlen(text);
    if (++files->count > FILE_COUNT_LIMIT || files->bytes > (size_t)TEXT_LIMIT_MB << 20) {
        error_set(error, ERROR_INPUT,
                  "the command has over %d response files, or over %d MB in them", FILE_COUNT_LIMIT,
                  TEXT_LIMIT_MB);
        return NULL;
    }
    files->depth++;
    return g_strdup(skip_bom(text));
}

void response_file_leave(ResponseFiles *files)
{
    files->depth--;
}
