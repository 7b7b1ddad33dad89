/* The kinds of program that a compile runs. */
#pragma once

#include <stdbool.h>

/* In the order of a compile. */
typedef enum {
    STAGE_PREPROCESS,
    STAGE_CUDAFE,
    STAGE_CICC,
    STAGE_TILEIRAS,
    STAGE_PTXAS,
    STAGE_FATBINARY,
    STAGE_NVLINK,
    STAGE_NVPRUNE,
    STAGE_HOST,
    STAGE_NVRTC,
} Stage;

typedef struct {
    const char *name;               /* as in report.json; for NVIDIA's programs, the program's */
    const char *output_option;      /* names the file that it writes for the next stage */
    const char *side_output_option; /* names a second such file; may be NULL */
    bool joins_files;               /* it reads several files, and none is its one input */
} StageSpec;

const StageSpec *stage_spec(Stage stage);

/* As in report.json: "cudafe++". */
const char *stage_name(Stage stage);
bool stage_from_name(const char *name, Stage *stage);
