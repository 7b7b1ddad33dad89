/* Lists the code in fatbins, the containers that nvcc embeds in host objects. */
#pragma once

#include "doctor/device_code.h"
#include "sys/error.h"

bool fatbin_starts(const char *data, gsize size);

/* Appends to `codes`, of DeviceCode, what is in one fatbin or in several end to end, as a linker
 * leaves them. Errors are as in elf_file.h, and so is the use of `data`. */
bool fatbin_read(char *data, gsize size, GArray *codes, GError **error);

/* The same for the whole fatbins and cubins that lie anywhere in other data. */
void fatbin_find_in_data(char *data, gsize size, GArray *codes);
