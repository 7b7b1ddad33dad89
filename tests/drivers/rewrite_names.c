/* rewrite_names FILE: prints it with every name that may be the user's replaced by N. */
#include "run/gate/names.h"
#include "sys/files.h"

#include <stdio.h>

static const char *hide(G_GNUC_UNUSED const char *name, G_GNUC_UNUSED bool looks_declared,
                        G_GNUC_UNUSED void *data)
{
    return "N";
}

int main(int argc, char **argv)
{
    g_autofree char *text = argc == 2 ? file_read_text(argv[1], NULL) : NULL;

    if (!text)
        return 2;

    Language language = g_str_has_suffix(argv[1], ".ptx") ? LANGUAGE_PTX : LANGUAGE_CUDA;
    g_autofree char *rewritten = rewrite_names(text, language, hide, NULL);
    fputs(rewritten, stdout);
    return 0;
}
