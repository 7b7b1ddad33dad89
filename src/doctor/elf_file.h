/* libelf, for files that may be cut short or damaged. Errors are ERROR_INPUT, worded to follow the
 * file's name: "is truncated: ...". */
#pragma once

#include "sys/error.h"

#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* An ELF file or an archive. `data` must outlive the result, and libelf may write to it. */
Elf *elf_file_open(char *data, gsize size, GError **error);

/* Fails when a table that the header promises lies past the end; libelf would call it empty. */
bool elf_file_header(Elf *elf, GElf_Ehdr *header, GError **error);

/* The bytes of the first section of that name, or NULL. */
const Elf_Data *elf_file_section(Elf *elf, const char *name);

guint elf_file_bits(const GElf_Ehdr *header);
