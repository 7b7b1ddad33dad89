/* All that `ptxbisect doctor` reads: fatbins, cubins, PTX, objects, archives and libraries. */
#include "doctor/binary.h"
#include "tests/fuzz/target.h"

#include <string.h>

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    g_autofree char *copy = size > 0 ? memcpy(g_malloc(size), data, size) : NULL;
    g_autoptr(Binary) binary = binary_parse("fuzz", copy, size, NULL);

    if (binary) {
        g_ptr_array_unref(binary_architectures(binary));
        g_ptr_array_unref(binary_toolkits(binary));
    }
    return 0;
}
