/* NVIDIA does not document these fields; they were read from the output of ptxas 12.0 to 13.2. The
 * layout goes by the ABI version and not by the toolkit, since 12.8 and 12.9 write both. */
#include "doctor/cubin.h"

#include "sys/text.h"

#include <stdio.h>

enum {
    FIRST_ABI_WITH_NOTES = 8,
    OLD_FLAG_64_BIT = 0x400,
    OLD_FLAG_ONE_GPU = 0x800,
    NEW_FLAG_ONE_GPU = 0x8,
    NOTE_BYTES = 4096,
};

static void read_old_layout(const GElf_Ehdr *header, DeviceCode *code)
{
    code->sm = header->e_flags & 0xff;
    code->suffix = header->e_flags & OLD_FLAG_ONE_GPU ? 'a' : 0;
    /* Given `.address_size 32` without -m32, ptxas 12.0 writes 32-bit code in a 64-bit file. */
    if (!(header->e_flags & OLD_FLAG_64_BIT))
        code->bits = 32;
    if (header->e_version > EV_CURRENT)
        snprintf(code->toolkit, sizeof code->toolkit, "%u.%u", header->e_version / 10,
                 header->e_version % 10);
}

/* The note that holds the tool's version and its options, with its strings run together. */
static char *tool_note(Elf *elf)
{
    const Elf_Data *note = elf_file_section(elf, ".note.nv.tkinfo");
    gsize size = note ? MIN(note->d_size, NOTE_BYTES) : 0;
    char *text = g_malloc0(size + 1);

    for (gsize i = 0; i < size; i++) {
        char byte = ((const char *)note->d_buf)[i];

        text[i] = (char)(byte ? byte : ' ');
    }
    return text;
}

static void read_new_layout(Elf *elf, const GElf_Ehdr *header, DeviceCode *code)
{
    g_autofree char *note = tool_note(elf);
    g_autofree char *suffix = text_capture(note, "-arch sm_\\d+([af])\\b");

    code->sm = (header->e_flags >> 8) & 0xff;
    code->suffix = header->e_flags & NEW_FLAG_ONE_GPU ? 'a' : 0;
    /* From 13.0 the suffix is no longer among the flags. */
    if (suffix)
        code->suffix = *suffix;
    device_code_set_toolkit(code, note);
}

static Content content_of(Elf *elf)
{
    if (!elf_nextscn(elf, NULL))
        return CONTENT_UNSEEN;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;

        /* Functions and variables are all that is loaded into the GPU's memory. */
        if (!gelf_getshdr(section, &header) || (header.sh_flags & SHF_ALLOC && header.sh_size > 0))
            return CONTENT_SOME;
    }
    return CONTENT_EMPTY;
}

void cubin_read(Elf *elf, const GElf_Ehdr *header, DeviceCode *code)
{
    code->kind = CODE_CUBIN;
    code->bits = elf_file_bits(header);
    code->content = content_of(elf);
    if (header->e_ident[EI_ABIVERSION] >= FIRST_ABI_WITH_NOTES)
        read_new_layout(elf, header, code);
    else
        read_old_layout(header, code);
}
