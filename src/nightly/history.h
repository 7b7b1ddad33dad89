/* What earlier nights have reported: the groups, the last state of each cell, and the trend. It is
 * one JSON file, always replaced in one step. */
#pragma once

#include "nightly/night.h"

#define HISTORY_NAME "history.json"

/* Fills in `groups`, `past`, `trend` and `number`. A history that is damaged, or of a newer format,
 * is refused: starting afresh would report every known bug as new. */
bool history_read(Night *night, GError **error);

/* The kernel's earlier cells: an array of {"toolkit", "variant", "build", "night", "group"}, with
 * no "group" for those that compiled. NULL for a kernel that no night has seen. */
const json_t *history_cells(const Night *night, const Kernel *kernel);

/* Whether `earlier`, one of those, has this cell's toolkit and variant. */
bool cell_was(const Cell *cell, const json_t *earlier);

/* The records of its findings (see Notice), or NULL when it has never been checked. */
const json_t *history_findings(const Night *night, const Kernel *kernel);

/* Keeps the groups and how their reductions went, and leaves the night itself unrecorded. */
bool history_save_groups(const Night *night, GError **error);

void history_add_to_trend(Night *night);

/* Records the night: from now on, what it found is known. */
bool history_commit(const Night *night, GError **error);
