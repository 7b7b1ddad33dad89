/* Taking things out so that what is left still parses. */
#pragma once

#include "reducer/passes/cuda/queries.h"

/* Leaves `;` where a statement must stand. */
void remove_node(const View *view, Edit *edit, const Node *node);

/* An item of a list, with a comma; the only base or initialiser goes with its colon. */
void remove_item(const View *view, Edit *edit, Span item);

/* The node, and in turn all that uses a name that goes. Abandons the edit when that takes a
 * function's last return, or too much to follow. */
void remove_with_users(const View *view, Edit *edit, const Node *node);

/* The same for several nodes, to which it adds their users. */
void remove_all_with_users(const View *view, Edit *edit, GPtrArray *going);

/* Without it, the function would run off its end. */
bool is_final_return(const View *view, const Node *node);
