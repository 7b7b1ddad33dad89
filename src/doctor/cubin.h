/* Reads what a cubin was compiled for, and by which toolkit. */
#pragma once

#include "doctor/device_code.h"
#include "doctor/elf_file.h"

void cubin_read(Elf *elf, const GElf_Ehdr *header, DeviceCode *code);
