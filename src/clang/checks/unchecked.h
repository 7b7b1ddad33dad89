/* Tells what libclang could not parse, so that it is neither analysed nor passed as clean. */
#pragma once

#include "clang/checks/tree.h"

#include <jansson.h>

/* Why nothing of the file can be trusted, such as a missing header; or NULL. */
char *unit_fatal_problem(CXTranslationUnit unit);

/* Gives each function that holds an error its `problem`, and appends all that have one, and the
 * declarations with errors, to the answer's "unchecked". */
void find_unchecked(LoweredUnit *program, json_t *unchecked);

void add_unchecked_file(json_t *unchecked, const char *path, const char *reason);
