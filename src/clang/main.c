/* ptxbisect-clang: all that calls libclang. libclang can crash or hang on just the inputs that we
 * get, and takes long to load, so ptxbisect runs this program and never links it. */
#include "clang/request.h"

#include <clang-c/Index.h>
#include <glib.h>
#include <stdio.h>

int request_version(G_GNUC_UNUSED int argc, G_GNUC_UNUSED char **argv)
{
    CXString version = clang_getClangVersion();

    puts(clang_getCString(version));
    clang_disposeString(version);
    return 0;
}

int main(int argc, char **argv)
{
#define REQUEST(name)                                                                              \
    if (g_strcmp0(argv[1], #name) == 0)                                                            \
        return request_##name(argc - 2, argv + 2);
#include "clang/requests.def"
#undef REQUEST
    fputs("ptxbisect-clang is run by ptxbisect, not by hand\n", stderr);
    return 2;
}
