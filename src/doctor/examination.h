/* What `ptxbisect doctor` finds, about the machine or about some files. */
#pragma once

#include "cuda/problem.h"
#include "doctor/binary.h"
#include "doctor/environment.h"

typedef struct {
    const char *cuda_root;      /* may be NULL */
    const char *host_compiler;  /* as for -ccbin; may be NULL */
    const Words *architectures; /* "sm_90"; when there are none, the GPUs present count */
} Question;

typedef struct {
    Toolkit *toolkit; /* NULL when there is none */
    Environment *environment;
    GPtrArray *binaries; /* of Binary */
    Problems *problems;
} Examination;

/* Can this machine compile CUDA, and run what it compiles? */
Examination *examine_machine(const Question *question);

/* Can these files load here, or on the architectures asked about? One that cannot be read is an
 * ERROR_INPUT. */
Examination *examine_files(const Question *question, const Words *paths, GError **error);

char *examination_to_text(const Examination *examination);
json_t *examination_to_json(const Examination *examination);

/* The rest is for this folder. */
Examination *examination_new(void);
Toolkit *question_toolkit(const Question *question, GError **error);

void examination_free(Examination *examination);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Examination, examination_free)
