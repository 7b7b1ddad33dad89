/* Compiles a report's reproducer again, from the report alone, and compares the failure. */
#pragma once

#include "judge/judge.h"
#include "report/report.h"

typedef struct {
    Verdict verdict;
    bool other_stack; /* nothing else makes it VERDICT_OTHER */
    Outcome *outcome; /* of the last try */
    Program *program;
} Replay;

/* That of the run, unless `cuda_root` names another or the report has travelled. */
Toolkit *report_toolkit(const Report *report, const char *cuda_root, GError **error);

/* `key` is one of reproducer_keys. */
Replay *report_replay(const Report *report, const char *key, const Toolkit *toolkit,
                      GError **error);

void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)
