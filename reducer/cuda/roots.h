/* A large source is cut down by choosing what to start from, and keeping only what that reaches. */
#pragma once

#include "reducer/syntax.h"

/* Each takes in those before it. */
typedef enum {
    ROOTS_SUSPECT, /* the declarations that hold a suspect */
    ROOTS_USER,    /* the user's zone, and what any header makes the compiler emit */
    ROOTS_OWN,     /* all of the user's own headers */
    ROOTS_ALL,     /* all but the prelude */
} RootsExtent;

/* These return a GPtrArray of declarations in namespaces, in the order of the source. */
GPtrArray *roots_within(const Syntax *syntax, RootsExtent extent);

/* Few from which all the source is reached: its entry points, and what nothing uses. */
GPtrArray *roots_of_everything(const Syntax *syntax);

/* All the others. */
GPtrArray *roots_reached_from_others(const Syntax *syntax);

/* The source with only `roots`, each with all its members, and what they reach. */
Source *roots_closure(const Syntax *syntax, const GPtrArray *roots, bool keeps_assertions);
