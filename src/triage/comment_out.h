/* Turns tokens into comments without moving any line. */
#pragma once

#include "triage/workspace.h"

/* `live` has one bool for each of the file's tokens. */
char *comment_out(const UserFile *file, const bool *live);
