/* A file is known by its first bytes, whatever its name. It is mapped and not read, since CUDA
 * libraries run to gigabytes and little of that matters. */
#include "doctor/binary.h"

#include "doctor/cubin.h"
#include "doctor/fatbin.h"

#include <ar.h>
#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define REGISTERED ".nv_fatbin"
#define RELOCATABLE "__nv_relfatbin"

/* Notes the libraries and search paths. Returns whether the file is a program. */
static bool read_dynamic_section(Elf *elf, Elf_Scn *section, guint strings, Binary *binary)
{
    Elf_Data *data = elf_getdata(section, NULL);
    bool is_program = false;
    GElf_Dyn entry;

    for (int i = 0; data && gelf_getdyn(data, i, &entry) && entry.d_tag != DT_NULL; i++) {
        const char *text = elf_strptr(elf, strings, entry.d_un.d_val);

        if (entry.d_tag == DT_NEEDED && text)
            words_add(binary->needed, text);
        else if (entry.d_tag == DT_RPATH && !binary->rpath)
            binary->rpath = g_strdup(text);
        else if (entry.d_tag == DT_RUNPATH && !binary->runpath)
            binary->runpath = g_strdup(text);
        else if (entry.d_tag == DT_FLAGS_1)
            is_program = entry.d_un.d_val & DF_1_PIE;
    }
    return is_program;
}

/* NVIDIA's libraries keep much of their code as data, and hand it to the driver themselves. */
static void read_data_sections(Elf *elf, Binary *binary)
{
    const Elf_Data *registered = elf_file_section(elf, REGISTERED);
    const Elf_Data *relocatable = elf_file_section(elf, RELOCATABLE);
    size_t size = 0;

    if (!elf_nextscn(elf, NULL)) {
        char *whole = elf_rawfile(elf, &size);

        fatbin_find_in_data(whole, size, binary->codes);
    }
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr about;
        bool is_data = gelf_getshdr(section, &about) && about.sh_type == SHT_PROGBITS &&
                       (about.sh_flags & (SHF_ALLOC | SHF_EXECINSTR)) == SHF_ALLOC;
        const Elf_Data *data = is_data ? elf_rawdata(section, NULL) : NULL;

        if (data && data->d_buf && data != registered && data != relocatable)
            fatbin_find_in_data(data->d_buf, data->d_size, binary->codes);
    }
}

static bool read_host_file(Elf *elf, const GElf_Ehdr *header, Binary *binary, GError **error)
{
    /* Relocatable code stays beside the code that was linked from it, and is never loaded. */
    const Elf_Data *fatbins = elf_file_section(elf, REGISTERED);

    if (!fatbins)
        fatbins = elf_file_section(elf, RELOCATABLE);
    binary->host_bits = elf_file_bits(header);
    binary->machine = header->e_machine;
    binary->kind = header->e_type == ET_REL   ? "object"
                   : header->e_type == ET_DYN ? "library"
                                              : "program";
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr about;

        if (gelf_getshdr(section, &about) && about.sh_type == SHT_DYNAMIC &&
            read_dynamic_section(elf, section, about.sh_link, binary))
            binary->kind = "program";
    }
    if (fatbins && !fatbin_read(fatbins->d_buf, fatbins->d_size, binary->codes, error))
        return false;
    read_data_sections(elf, binary);
    return true;
}

static bool read_elf(char *data, gsize size, Binary *binary, GError **error)
{
    g_autoptr(Elf) elf = elf_file_open(data, size, error);
    DeviceCode code = {0};
    GElf_Ehdr header;

    if (!elf || !elf_file_header(elf, &header, error))
        return false;
    if (header.e_machine != EM_CUDA)
        return read_host_file(elf, &header, binary, error);
    cubin_read(elf, &header, &code);
    binary->kind = "cubin";
    /* It was made to be loaded, so it needs to fit the GPU even if it defines nothing. */
    code.content = CONTENT_UNSEEN;
    g_array_append_val(binary->codes, code);
    return true;
}

static bool starts_with(const char *data, gsize size, const char *magic)
{
    return size >= strlen(magic) && memcmp(data, magic, strlen(magic)) == 0;
}

/* Walked here because libelf takes a truncated archive for a shorter one. */
static bool read_archive(char *data, gsize size, Binary *binary, GError **error)
{
    for (gsize at = SARMAG; at < size;) {
        const struct ar_hdr *member = (const struct ar_hdr *)(data + at);
        bool has_header = size - at >= sizeof *member;
        g_autofree char *digits =
            has_header ? g_strndup(member->ar_size, sizeof member->ar_size) : NULL;
        guint64 length = has_header ? g_ascii_strtoull(digits, NULL, 10) : 0;

        at += sizeof *member;
        if (!has_header || length > size - at)
            return error_set(error, ERROR_INPUT, "is truncated: it ends within a member");
        if (starts_with(data + at, length, ELFMAG) && !read_elf(data + at, length, binary, error))
            return false;
        at += length + length % 2;
    }
    binary->kind = "archive";
    return true;
}

static bool read_any(char *data, gsize size, Binary *binary, GError **error)
{
    DeviceCode code = {0};

    if (size == 0)
        return error_set(error, ERROR_INPUT, "is empty");
    if (starts_with(data, size, ELFMAG))
        return read_elf(data, size, binary, error);
    if (starts_with(data, size, ARMAG))
        return read_archive(data, size, binary, error);
    if (fatbin_starts(data, size)) {
        binary->kind = "fatbin";
        return fatbin_read(data, size, binary->codes, error);
    }
    if (!device_code_from_ptx(&code, data, size))
        return error_set(error, ERROR_INPUT,
                         "is not a cubin, fatbin, PTX file, object or library, or is truncated");
    binary->kind = "ptx";
    g_array_append_val(binary->codes, code);
    return true;
}

Binary *binary_parse(const char *path, char *data, gsize size, GError **error)
{
    g_autoptr(Binary) binary = g_new0(Binary, 1);

    binary->path = g_strdup(path);
    binary->codes = g_array_new(FALSE, FALSE, sizeof(DeviceCode));
    binary->needed = words_new();
    if (read_any(data, size, binary, error))
        return g_steal_pointer(&binary);
    g_prefix_error(error, "%s ", path);
    return NULL;
}

Binary *binary_open(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    struct stat status;

    if (fd < 0) {
        error_set(error, ERROR_INPUT, "cannot read %s: %s", path, g_strerror(errno));
        return NULL;
    }

    /* The mapping is private: a write to it never reaches the file. */
    bool is_file = fstat(fd, &status) == 0 && S_ISREG(status.st_mode);
    g_autoptr(GMappedFile) file = is_file ? g_mapped_file_new_from_fd(fd, TRUE, NULL) : NULL;
    close(fd);
    if (!file) {
        error_set(error, ERROR_INPUT, is_file ? "no memory to map %s" : "%s is not a file", path);
        return NULL;
    }
    return binary_parse(path, g_mapped_file_get_contents(file), g_mapped_file_get_length(file),
                        error);
}

Words *binary_architectures(const Binary *binary)
{
    Words *names = words_new();

    for (guint i = 0; i < binary->codes->len; i++) {
        g_autofree char *name =
            device_code_architecture(&g_array_index(binary->codes, DeviceCode, i));

        words_add_unique(names, name);
    }
    return names;
}

Words *binary_toolkits(const Binary *binary)
{
    Words *versions = words_new();

    for (guint i = 0; i < binary->codes->len; i++) {
        const char *version = g_array_index(binary->codes, DeviceCode, i).toolkit;

        if (*version)
            words_add_unique(versions, version);
    }
    return versions;
}

guint binary_bits(const Binary *binary)
{
    if (binary->host_bits || binary->codes->len == 0)
        return binary->host_bits ? binary->host_bits : 64;
    return g_array_index(binary->codes, DeviceCode, 0).bits;
}

void binary_free(Binary *binary)
{
    g_free(binary->path);
    g_array_unref(binary->codes);
    g_ptr_array_unref(binary->needed);
    g_free(binary->rpath);
    g_free(binary->runpath);
    g_free(binary);
}
