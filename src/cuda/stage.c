#include "cuda/stage.h"

#include <glib.h>

static const StageSpec stages[] = {
    [STAGE_PREPROCESS] = {"preprocess", "-o"},
    [STAGE_CUDAFE] = {"cudafe++", "--gen_c_file_name"},
    [STAGE_CICC] = {"cicc", "-o", "--tile_bc_file_name"},
    [STAGE_TILEIRAS] = {"tileiras", "-o"},
    [STAGE_PTXAS] = {"ptxas", "-o"},
    [STAGE_FATBINARY] = {"fatbinary", "-o", .joins_files = true},
    [STAGE_NVLINK] = {"nvlink", "-o", .joins_files = true},
    [STAGE_NVPRUNE] = {"nvprune", "-o", .joins_files = true},
    [STAGE_HOST] = {"host", "-o"},
    [STAGE_NVRTC] = {"nvrtc", "-o"},
};

const StageSpec *stage_spec(Stage stage)
{
    return &stages[stage];
}

const char *stage_name(Stage stage)
{
    return stages[stage].name;
}

bool stage_from_name(const char *name, Stage *stage)
{
    for (guint i = 0; i < G_N_ELEMENTS(stages); i++) {
        if (g_strcmp0(name, stages[i].name) == 0) {
            *stage = i;
            return true;
        }
    }
    return false;
}
