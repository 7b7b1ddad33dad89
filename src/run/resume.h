/* --resume. The search is not stored, only its verdicts, which it replays. They hold for one
 * command, toolkit and set of sources, so those are recorded beside them. */
#pragma once

#include "reduction/reduction.h"
#include "run/folder.h"

/* The file for the verdicts. It is kept if `resume` is set and all is as it was recorded; if
 * something has changed, this says so. Otherwise it starts empty. */
char *resume_begin(const RunFolder *folder, const Invocation *invocation,
                   const ReductionOptions *options, bool resume);

/* Once the user's files are known. */
bool resume_record(const RunFolder *folder, const Program *snapshot,
                   const ReductionOptions *options, GError **error);

/* A run that recorded nothing leaves the state of the one before it as it was. */
void resume_end(const RunFolder *folder);
