/* Compiles a report's reproducer again, from the report alone, and compares the failure. */
#pragma once

#include "cuda/outcome.h"
#include "report/report.h"

typedef struct {
    Verdict verdict;
    bool other_stack; /* nothing else makes it VERDICT_OTHER */
    Outcome *outcome; /* of the last try */
    Invocation *invocation;
    Scratch *scratch; /* its folder */
} Replay;

/* That of the run, unless `cuda_root` names another or the report has travelled. */
Toolkit *report_toolkit(const Report *report, const char *cuda_root, GError **error);

/* How often to compile before saying that the failure is gone: more than once if it is flaky. */
guint report_tries(const Report *report);

/* `key` is one of reproducer_keys. A flaky failure gets several tries. The stack counts only on the
 * version that was reported. */
Replay *report_replay(const Report *report, const char *key, const Toolkit *toolkit,
                      GError **error);

void replay_free(Replay *replay);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Replay, replay_free)
