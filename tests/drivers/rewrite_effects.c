/* rewrite_effects BEFORE AFTER: exits 0 if the kernels of the second PTX file have the effects of
 * the first's, and 1 if not. */
#include "sys/files.h"
#include "triage/effects.h"

int main(int argc, char **argv)
{
    g_assert(argc == 3);

    g_autofree char *before = file_read_text(argv[1], NULL);
    g_autofree char *after = file_read_text(argv[2], NULL);
    return !ptx_keeps_effects(before, after);
}
