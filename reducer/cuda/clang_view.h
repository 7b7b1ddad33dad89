/* libclang reads a source as plain C++. This is how it gets to see what would trouble it, and what
 * it would not otherwise report. src/clang/candidate.c declares the names that are brought in. */
#pragma once

#include "reducer/syntax.h"

/* For each token: what is written in its place, or NULL. No such text has a line break. */
GPtrArray *clang_view_new(const Syntax *syntax, bool instantiates);

/* Whether the node is a class template of which FACT_USED says if it is instantiated. */
bool clang_view_watches(const Syntax *syntax, const Node *node);
