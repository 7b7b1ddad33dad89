/* One piece of GPU code, and the rules for where it can run. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef enum { CODE_CUBIN, CODE_PTX, CODE_LTO, CODE_UNKNOWN } CodeKind;

/* Whether it defines anything. A .cu file with host code alone still gets a fatbin. */
typedef enum { CONTENT_UNSEEN, CONTENT_EMPTY, CONTENT_SOME } Content;

typedef struct {
    CodeKind kind;
    guint sm;          /* 90 */
    char suffix;       /* 'a': this GPU only; 'f': its family; or 0 */
    guint bits;        /* of an address */
    guint ptx_version; /* 805 for 8.5; 0 unless it is PTX */
    char toolkit[16];  /* "12.6" or "13.0.88"; empty where the file does not say */
    guint module;      /* which of the file's fatbins holds it; each is loaded by itself */
    Content content;
    bool is_data; /* it lies among the program's data, and the runtime is not told of it */
} DeviceCode;

/* As in the JSON output: "cubin". */
const char *code_kind_name(CodeKind kind);

/* "sm_90a", "compute_90", "lto_90" or "unknown". */
char *device_code_architecture(const DeviceCode *code);

/* Reads such a name into `sm` and `suffix`. */
bool device_code_set_architecture(DeviceCode *code, const char *name);

/* Takes the version from the "release 13.0, V13.0.88" that the tools leave in their output. */
void device_code_set_toolkit(DeviceCode *code, const char *text);

/* From the directives that open a PTX file. False when `text` is not PTX. */
bool device_code_from_ptx(DeviceCode *code, const char *text, gsize size);

/* Whether the driver can load it on that GPU, compiling it first if it is PTX. */
bool device_code_runs_on(const DeviceCode *code, guint sm);

/* The same, less a desktop's cubin on a Tegra, for which NVIDIA does not answer. */
bool device_code_is_promised_to_run_on(const DeviceCode *code, guint sm);

/* The oldest CUDA release that reads this PTX: "12.5". */
char *device_code_ptx_release(const DeviceCode *code);
