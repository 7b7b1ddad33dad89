/* The run folder: ours by a marker, locked while we run, and whole at every moment. A finished
 * result in it gives way only to another finished one. */
#pragma once

#include "cuda/invocation.h"
#include "report/report.h"
#include "run/ledger.h"

typedef struct {
    char *path;  /* absolute */
    char *shown; /* where this run's outputs are now, as the user would name it */
    char *given; /* the folder itself, likewise */
    int marker_fd;
    bool is_new; /* it did not exist before */
    Ledger *ledger;
    GHashTable *saved; /* name -> checksum, of this run's outputs */
    json_t *json;      /* of this run's last report.json, or NULL */

    json_t *earlier;       /* of the report.json that was there before, or NULL */
    bool is_of_same_input; /* as this run */
    bool is_aside;         /* so that it stays, this run's outputs are in a subfolder */
    char *backup;          /* a subfolder with copies of its files, or NULL */
    Words *backed_up;      /* their names */
    bool keeps_backup;     /* after this run has finished, too */
} RunFolder;

/* Makes it, or takes one that is empty or ours. `invocation` is NULL where the result that is there
 * is to be rewritten. */
RunFolder *run_folder_open(const char *path, const Invocation *invocation, GError **error);

char *run_folder_file(const RunFolder *folder, const char *name);

/* Files that the compile reads are the user's, even if we once wrote them. */
void run_folder_spare(const RunFolder *folder, const Words *paths);

/* Writes the report's files, repro.sh and report.json, and removes outputs that it lacks. With
 * `shared`, which may be NULL, it writes the bundle too. */
bool run_folder_save(RunFolder *folder, const Report *report, const Report *shared, GError **error);

/* The same for a changed form of the earlier result. Its other files stay, except `dropped`. */
bool run_folder_amend(RunFolder *folder, const Report *report, const Report *shared,
                      const Words *dropped, GError **error);

/* Leaves nothing behind if no report was ever saved there. */
void run_folder_close(RunFolder *folder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(RunFolder, run_folder_close)
