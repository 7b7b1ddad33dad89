/* What we say on standard error while working: a live line on a terminal, sparse lines elsewhere.
 */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdio.h>

/* Replaces the live line. Cheap enough to call after every compile, from any thread. */
void progress_update(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* A line that stays. */
void progress_note(const char *format, ...) G_GNUC_PRINTF(1, 2);

/* Removes the live line; call it before printing to standard output. */
void progress_clear(void);

/* A terminal, and NO_COLOR is not set. */
bool stream_takes_colour(FILE *stream);
