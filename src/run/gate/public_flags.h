/* Which flags may leave the user's machine: the compiler's own options, with values that are
 * numbers or the compiler's own words. Any other flag is private. A list such as that of -Xcompiler
 * is judged item by item. `key` is one of reproducer_keys. */
#pragma once

#include "cuda/flag.h"
#include "cuda/toolkit.h"
#include "report/report.h"

/* Those of the user's command. NULL for a report that lacks it. */
FlagList *report_command_flags(const Report *report);

/* The private part of each private flag of the user's command: "KEY=1" of -DKEY=1. */
Words *report_private_flag_texts(const Report *report);

typedef enum {
    DROP_PRIVATE,
    DROP_PRIVATE_BUT_PLACES, /* those stay that say where the headers and the host compiler are */
    DROP_PATHS,              /* which are of no use on another machine; sets "paths_dropped" */
} FlagDrop;

/* Without compiling. The file's first comment follows. */
void report_drop_flags(Report *report, const char *key, FlagDrop which);

/* Drops each private flag without which the reproducers still fail the same way, and a macro's
 * value likewise. Adds the others to `needed`. */
void report_drop_unneeded_flags(Report *report, const Toolkit *toolkit, Words *needed);
