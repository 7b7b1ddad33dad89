/* The steps of triage, in their order. Each fills in its part of the result. */
#pragma once

#include "triage/workspace.h"

void explain_rejection(const Workspace *workspace, Triage *result);
void annotate(const Workspace *workspace, Triage *result);
void bisect_flags(const Reduction *reduction, const TriageOptions *options, Triage *result);
void find_workarounds(const Workspace *workspace, Triage *result);
void bisect_toolkits(const Workspace *workspace, const GPtrArray *toolkits, Triage *result);

void workaround_free(Workaround *workaround);

static inline bool stage_generates_code(Stage stage)
{
    return stage == STAGE_CICC || stage == STAGE_PTXAS || stage == STAGE_NVLINK;
}

/* Whether changing the code's form, and not its meaning, could get round that kind of rejection. */
bool rejection_may_be_avoided(const Rejection *rejection);

/* Installs each version that the cache lacks, where toolkit_list will find it. */
bool toolkits_fetch(const Words *versions, GError **error);

/* What `seen`, from another setting or toolkit, says of `failure`. */
TrialResult trial_result(const Outcome *failure, const Outcome *seen);

/* `trials` is of Trial. */
bool trials_have(const GPtrArray *trials, TrialResult result);

/* Compiles the reproducer under another command. Where there is no plan, the outcome is unknown. */
Outcome *reproducer_compile_as(const Reproducer *reproducer, const Invocation *invocation,
                               const CompileOptions *options);
