/* Prints a line for each toolkit that is installed or in the folders given. */
#include "cuda/toolkit.h"

#include <stdio.h>

int main(G_GNUC_UNUSED int argc, char **argv)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(Words) places = words_from_strv(argv + 1);
    g_autoptr(GPtrArray) toolkits = toolkit_list(places, &error);

    if (!toolkits) {
        fprintf(stderr, "%s\n", error->message);
        return 2;
    }
    for (guint i = 0; i < toolkits->len; i++) {
        const Toolkit *toolkit = toolkits->pdata[i];
        g_autoptr(Words) folders = toolkit_include_folders(toolkit);
        g_autofree char *includes = words_join(folders, ":");

        printf("%s\t%s\t%s\t%s\n", toolkit->version, toolkit->nvcc ? toolkit->nvcc : "-",
               toolkit->ptxas, includes);
    }
    return 0;
}
