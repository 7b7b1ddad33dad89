/* The schedule of a reduction: see reduction/phases.def. */
#pragma once

#include "reducer/source.h"

typedef enum {
#define PHASE(id, ...) PHASE_##id,
#include "reduction/phases.def"
} PhaseId;

/* The fields after `zones` are as in SearchOptions. */
typedef struct {
    const char *name, *summary;
    Language language;
    guint zones;        /* that it may edit; 0 for a phase that uses no passes */
    const char *passes; /* NULL: all */
    bool only_guesses, is_review;
    guint patience;
    double least_gain;
    double budget; /* in compiles of the original; 0: until the gains dry up */
} Phase;

const Phase *phase_at(PhaseId id);

/* For --list-passes: the phases, and then what each pass does. */
char *phases_describe(void);
