#include "doctor/elf_file.h"

Elf *elf_file_open(char *data, gsize size, GError **error)
{
    elf_version(EV_CURRENT);

    Elf *elf = elf_memory(data, size);
    if (!elf)
        error_set(error, ERROR_INPUT, "is truncated or damaged: %s", elf_errmsg(-1));
    return elf;
}

static bool table_fits(guint64 offset, guint64 count, guint64 entry_size, gsize size)
{
    return offset <= size && count * entry_size <= size - offset;
}

bool elf_file_header(Elf *elf, GElf_Ehdr *header, GError **error)
{
    size_t size = 0;

    if (elf_kind(elf) != ELF_K_ELF || !gelf_getehdr(elf, header) || !elf_rawfile(elf, &size))
        return error_set(error, ERROR_INPUT, "is truncated or damaged: no whole ELF header");
    if (!table_fits(header->e_shoff, header->e_shnum, header->e_shentsize, size) ||
        !table_fits(header->e_phoff, header->e_phnum, header->e_phentsize, size))
        return error_set(error, ERROR_INPUT,
                         "is truncated: its ELF tables lie past the end, at %zu bytes", size);
    return true;
}

const Elf_Data *elf_file_section(Elf *elf, const char *name)
{
    size_t names;

    if (elf_getshdrstrndx(elf, &names) != 0)
        return NULL;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;

        if (gelf_getshdr(section, &header) &&
            g_strcmp0(elf_strptr(elf, names, header.sh_name), name) == 0) {
            const Elf_Data *data = elf_rawdata(section, NULL);

            return data && data->d_buf ? data : NULL;
        }
    }
    return NULL;
}

guint elf_file_bits(const GElf_Ehdr *header)
{
    return header->e_ident[EI_CLASS] == ELFCLASS32 ? 32 : 64;
}
