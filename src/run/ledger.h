/* Which files of a run folder are still as we wrote them. Every change to the folder goes through
 * here, so that what the user added or edited is never deleted or overwritten. Names are paths
 * below the folder. */
#pragma once

#include "sys/error.h"
#include "sys/words.h"

/* Our own working files lie in this hidden folder within a run folder. */
#define RUN_FOLDER_STATE ".ptxbisect"

typedef struct Ledger Ledger;

/* `folder` is absolute; `shown` is how the user named it. */
Ledger *ledger_open(const char *folder, const char *shown);

/* All that we have written, whatever has become of it. */
Words *ledger_names(const Ledger *ledger);
bool ledger_lists(const Ledger *ledger, const char *name);

/* Whether it is a plain file, reached through no link, with a content that we gave it. */
bool ledger_owns(const Ledger *ledger, const char *name);

/* Moves the file at `draft` into place. What is in its way and not ours goes to kept-N/ first, and
 * the user is told. */
bool ledger_put(Ledger *ledger, const char *draft, const char *name, GError **error);

/* Removes it if it is ours, with the folders that are empty then. */
void ledger_remove(Ledger *ledger, const char *name);

/* Copies it to the same name below `subfolder`, and from then on takes it for ours. Does nothing
 * for what is no plain file. */
bool ledger_copy(Ledger *ledger, const char *name, const char *subfolder, GError **error);

/* Removes such a copy, unless it was edited since. */
void ledger_remove_copy(const Ledger *ledger, const char *name, const char *subfolder);

/* From now on it is the user's. */
void ledger_disown(Ledger *ledger, const char *name);

/* "STEM-N", with the first N that the folder lacks. */
char *ledger_free_name(const Ledger *ledger, const char *stem);

void ledger_close(Ledger *ledger);
