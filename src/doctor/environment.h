/* The facts about this machine that a bug report needs. None names a path, a user or a host. */
#pragma once

#include "cuda/invocation.h"
#include "sys/json.h"

typedef struct {
    char *name; /* "NVIDIA H100 80GB HBM3" */
    guint sm;   /* 90 */
} Gpu;

/* A fact that this machine lacks is NULL. */
typedef struct {
    char *toolkit;       /* "13.0.88, build cuda_13.0.r13.0/compiler.36424714_0" */
    char *host_compiler; /* "gcc (Debian 12.2.0-14) 12.2.0" */
    char *system;        /* "Debian GNU/Linux 12 (bookworm), Linux 6.1.0, x86_64" */
    char *limits;        /* "ulimit -v 600000" */
    char *driver;        /* "580.65.06" */
    char *driver_cuda;   /* "13.0": the newest toolkit that the driver knows */
    char *driver_fault;  /* what nvidia-smi said, where it is installed and fails */
    GArray *gpus;        /* of Gpu, one of each model; may be empty */
} Environment;

/* With `invocation` NULL, there is no toolkit and no host compiler. Compiles nothing. */
Environment *environment_new(const Invocation *invocation);

/* {"toolkit", "host_compiler", "os", "limits", "driver", "driver_cuda", "gpus": [{"name",
 * "architecture"}]} */
json_t *environment_to_json(const Environment *environment);

/* What is present of those `facts`, as label, value, label, value...: "host compiler",
 * "gcc 12.2.0".
 */
Words *environment_rows(const json_t *facts);

void environment_free(Environment *environment);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Environment, environment_free)
