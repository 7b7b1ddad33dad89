/* The run folder: ours by a marker, locked while we run, and whole at every moment. */
#pragma once

#include "report/report.h"

typedef struct {
    char *path; /* absolute */
    int marker_fd;
    bool is_new;       /* it did not exist before */
    GHashTable *saved; /* name -> checksum, of what this run has written */
    json_t *facts;     /* of the report.json that is there now, or NULL */
} RunFolder;

/* Makes it, or takes one that is empty or ours. An earlier run's results stay until we have our
 * own to put in their place. */
RunFolder *run_folder_open(const char *path, GError **error);

char *run_folder_file(const RunFolder *folder, const char *name);

/* Writes the report's files, repro.sh and report.json, and removes outputs that it lacks. */
bool run_folder_save(RunFolder *folder, const Report *report, GError **error);

bool run_folder_save_bundle(const RunFolder *folder, const Report *shared, GError **error);

/* Leaves nothing behind if no report was ever saved there. */
void run_folder_close(RunFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunFolder, run_folder_close)

/* Our own working files lie in this hidden folder within it. */
#define RUN_FOLDER_STATE ".ptxbisect"
