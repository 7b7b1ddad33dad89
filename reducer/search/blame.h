#pragma once

#include "reducer/search/chooser.h"

/* Fills batch->blamed with the edits that removed the declaration of a name that the compiler
 * quotes, or that changed a line it points at. The next batch then goes without them. */
void batch_assign_blame(Batch *batch, const Source *candidate, const Complaint *complaint);
