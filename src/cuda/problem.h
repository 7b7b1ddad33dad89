/* Something wrong with the machine, or with what was asked of it, and its cure. A reduction stops
 * at the first; `doctor` lists them all. */
#pragma once

#include "sys/error.h"

typedef enum {
    GRAVITY_NOTE,    /* may explain a failure, but does no harm by itself */
    GRAVITY_PROBLEM, /* some programs will not build or load */
    GRAVITY_INPUT,   /* the command or its files are at fault */
    GRAVITY_MACHINE, /* the compile cannot work on this machine */
} Gravity;

typedef struct {
    const char *id; /* "full-disk": scripts depend on these */
    Gravity gravity;
    char *cause, *cure;
} Problem;

/* `cause` is a format. */
Problem *problem_new(const char *id, Gravity gravity, const char *cure, const char *cause, ...)
    G_GNUC_PRINTF(4, 5);

/* From an error that reads "cause; cure [id]". `id` serves when it names none. */
Problem *problem_of_error(const char *id, const GError *error);

/* Returns true for NULL; otherwise false, with the problem as an error. */
bool problem_absent(const Problem *problem, GError **error);

void problem_free(Problem *problem);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Problem, problem_free)

/* A list that owns its problems. */
typedef GPtrArray Problems;
Problems *problems_new(void);

/* Takes `problem`, which may be NULL. */
void problems_add(Problems *problems, Problem *problem);
