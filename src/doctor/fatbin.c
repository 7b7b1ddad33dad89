/* A fatbin is a header and a run of entries, each a header and a payload. The format is not
 * documented; these fields were read from the output of fatbinary 12.0 to 13.2. An entry's header
 * says all that loading depends on, so nothing is decompressed. */
#include "doctor/fatbin.h"

#include "doctor/cubin.h"

#include <string.h>

#define MAGIC "\x50\xed\x55\xba"

/* Both are little-endian, like every host that CUDA runs on. */
typedef struct {
    guint32 magic;
    guint16 version, header_size;
    guint64 payload_size;
} FatbinHeader;

typedef struct {
    guint16 kind, version;
    guint32 header_size;
    guint64 payload_size;
    guint32 compressed_size, options_offset;
    guint16 minor, major; /* of the PTX language */
    guint32 sm;
    guint32 name_offset, name_size;
    guint64 flags;
} EntryHeader;

enum { ENTRY_PTX = 1, ENTRY_CUBIN = 2, ENTRY_LTO = 8 };
enum { FLAG_64_BIT = 0x1, FLAG_ONE_GPU = 0x100000, FLAG_FAMILY = 0x200000 };

static bool parts_fit(guint64 header_size, guint64 payload_size, gsize room, GError **error)
{
    if (header_size <= room && payload_size <= room - header_size)
        return true;
    return error_set(error, ERROR_INPUT,
                     "is truncated: a fatbin promises %" G_GUINT64_FORMAT
                     " bytes where only %zu follow",
                     payload_size, room - MIN(room, header_size));
}

/* Copies a header out, since it need not be aligned. */
static bool take_header(void *header, gsize size, const char *data, gsize room, GError **error)
{
    if (room < size)
        return error_set(error, ERROR_INPUT, "is truncated: it ends within a fatbin's header");
    memcpy(header, data, size);
    return true;
}

static bool damaged(GError **error)
{
    return error_set(error, ERROR_INPUT, "is damaged: a fatbin's header makes no sense");
}

/* A payload that is not compressed also names its toolkit. */
static void read_payload(char *payload, gsize size, DeviceCode *code)
{
    g_autoptr(Elf) elf = code->kind == CODE_CUBIN ? elf_file_open(payload, size, NULL) : NULL;
    DeviceCode inner = {0};
    GElf_Ehdr header;

    if (elf && elf_file_header(elf, &header, NULL))
        cubin_read(elf, &header, &inner);
    else if (code->kind != CODE_PTX || !device_code_from_ptx(&inner, payload, size))
        return;
    code->bits = MIN(code->bits, inner.bits);
    g_strlcpy(code->toolkit, inner.toolkit, sizeof code->toolkit);
}

static DeviceCode code_of_entry(const EntryHeader *entry)
{
    DeviceCode code = {.sm = entry->sm, .bits = entry->flags & FLAG_64_BIT ? 64 : 32};

    if (entry->kind == ENTRY_PTX) {
        code.kind = CODE_PTX;
        code.ptx_version = 100U * entry->major + entry->minor;
    } else if (entry->kind == ENTRY_LTO) {
        code.kind = CODE_LTO;
    }
    if (entry->flags & (FLAG_ONE_GPU | FLAG_FAMILY))
        code.suffix = entry->flags & FLAG_ONE_GPU ? 'a' : 'f';
    return code;
}

static bool read_entries(char *data, gsize size, GArray *codes, GError **error)
{
    guint module = codes->len ? g_array_index(codes, DeviceCode, codes->len - 1).module + 1 : 0;
    EntryHeader entry = {0};

    for (gsize at = 0; at < size; at += entry.header_size + entry.payload_size) {
        if (!take_header(&entry, sizeof entry, data + at, size - at, error) ||
            !parts_fit(entry.header_size, entry.payload_size, size - at, error))
            return false;
        if (entry.header_size < sizeof entry)
            return damaged(error);
        if (entry.kind != ENTRY_PTX && entry.kind != ENTRY_CUBIN && entry.kind != ENTRY_LTO)
            continue;

        DeviceCode code = code_of_entry(&entry);
        code.module = module;
        read_payload(data + at + entry.header_size, entry.payload_size, &code);
        g_array_append_val(codes, code);
    }
    return true;
}

bool fatbin_starts(const char *data, gsize size)
{
    return size >= strlen(MAGIC) && memcmp(data, MAGIC, strlen(MAGIC)) == 0;
}

bool fatbin_read(char *data, gsize size, GArray *codes, GError **error)
{
    for (gsize at = 0; at < size;) {
        FatbinHeader header = {0};

        /* A linker pads between them. */
        if (data[at] == '\0') {
            at++;
            continue;
        }
        if (!take_header(&header, sizeof header, data + at, size - at, error))
            return false;
        if (!fatbin_starts(data + at, size - at) || header.header_size < sizeof header)
            return damaged(error);
        if (!parts_fit(header.header_size, header.payload_size, size - at, error) ||
            !read_entries(data + at + header.header_size, header.payload_size, codes, error))
            return false;
        at += header.header_size + header.payload_size;
    }
    return true;
}
