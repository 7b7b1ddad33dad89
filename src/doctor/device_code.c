/* The rules are those of the CUDA Programming Guide, under "Binary Compatibility" and "PTX
 * Compatibility". */
#include "doctor/device_code.h"

#include "sys/files.h"
#include "sys/text.h"

#include <stdlib.h>
#include <string.h>

/* The directives come first, after at most a licence. */
#define PTX_HEAD_BYTES 65536

const char *code_kind_name(CodeKind kind)
{
    return (const char *[]){"cubin", "ptx", "lto", "unknown"}[kind];
}

char *device_code_architecture(const DeviceCode *code)
{
    if (code->kind == CODE_UNKNOWN)
        return g_strdup("unknown");

    const char *prefix = (const char *[]){"sm", "compute", "lto"}[code->kind];

    return g_strdup_printf("%s_%u%.1s", prefix, code->sm, &code->suffix);
}

bool device_code_set_architecture(DeviceCode *code, const char *name)
{
    char *suffix;

    if (!text_matches(name, "\\A(sm|compute|lto)_[1-9]\\d{1,2}[af]?\\z"))
        return false;
    code->sm = (guint)strtoul(strchr(name, '_') + 1, &suffix, 10);
    code->suffix = *suffix;
    return true;
}

void device_code_set_toolkit(DeviceCode *code, const char *text)
{
    g_autofree char *version = text_capture(text, "release [\\d.]+, V(\\d[\\d.]*)");

    if (version)
        g_strlcpy(code->toolkit, version, sizeof code->toolkit);
}

bool device_code_from_ptx(DeviceCode *code, const char *text, gsize size)
{
    g_autofree char *head = g_strndup(text, MIN(size, PTX_HEAD_BYTES));
    g_autofree char *plain = text_replace(skip_bom(head), "//.*|/\\*(?s:.*?)(?:\\*/|\\z)", " ");
    g_autofree char *version = text_capture(plain, "\\A\\s*\\.version\\s+(\\d{1,2}\\.\\d{1,2})\\s");
    g_autofree char *target =
        text_capture(plain, "\\.target\\s[\\w \\t,]*?\\b((?:sm|compute)_\\w+)");
    char *minor;

    if (!version || !target || !device_code_set_architecture(code, target))
        return false;
    code->kind = CODE_PTX;
    code->ptx_version = 100 * (guint)strtoul(version, &minor, 10);
    code->ptx_version += (guint)strtoul(minor + 1, NULL, 10);
    /* The PTX manual makes 32 the default, but ptxas takes the size from --machine, which is 64. */
    code->bits = text_matches(plain, "\\.address_size\\s+32\\b") ? 32 : 64;
    device_code_set_toolkit(code, head);
    return true;
}

/* Thor was sm_101 before CUDA 13.0. */
static guint current_number(guint sm)
{
    return sm == 101 ? 110 : sm;
}

static bool is_tegra(guint sm)
{
    return sm == 53 || sm == 62 || sm == 72 || sm == 87 || sm == 110;
}

bool device_code_runs_on(const DeviceCode *code, guint sm)
{
    guint target = current_number(code->sm), gpu = current_number(sm);

    if (code->kind == CODE_LTO || code->kind == CODE_UNKNOWN)
        return false;
    if (code->kind == CODE_PTX && !code->suffix)
        return code->sm <= sm;
    if (code->suffix == 'a' || (code->kind == CODE_CUBIN && is_tegra(target)))
        return target == gpu;
    return target <= gpu && target / 10 == gpu / 10;
}

bool device_code_is_promised_to_run_on(const DeviceCode *code, guint sm)
{
    bool crosses_to_tegra = code->kind == CODE_CUBIN && is_tegra(current_number(sm)) &&
                            current_number(code->sm) != current_number(sm);

    return device_code_runs_on(code, sm) && !crosses_to_tegra;
}

/* The numbers have kept in step since PTX 7.0 and CUDA 11.0, though 12.6 brought no new PTX. */
char *device_code_ptx_release(const DeviceCode *code)
{
    guint major = code->ptx_version / 100, minor = code->ptx_version % 100;

    if (major < 7)
        return g_strdup("10.2");
    return g_strdup_printf("%u.%u", major + 4, major == 8 && minor > 5 ? minor + 1 : minor);
}
