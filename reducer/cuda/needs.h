/* What a declaration needs in order to matter, as far as its own tokens tell. */
#pragma once

#include "reducer/syntax.h"

/* One that can be removed by itself: in a namespace, or in a class outside functions. */
bool node_is_unit(const Node *node);

/* NULL for one that is no member. */
const Node *node_class(const Node *node);

bool node_has_word(const Syntax *syntax, const Node *node, const char *words);
bool node_is_operator(const Syntax *syntax, const Node *node);

/* A member without which the class is another class, or a kernel, host function or instantiation of
 * the user's: it matters although nothing names it. */
bool node_stands_alone(const Syntax *syntax, const Node *node);

/* The name by which `operator new` or a literal operator is wanted; 0 for other operators. */
GQuark operator_key(const Syntax *syntax, const Node *node);

/* A library's function template. `swap(shared_ptr<T> &)` cannot be called unless shared_ptr is in
 * use, so such a one has subjects too; but the first declaration of a used name must stay. */
bool node_is_overload(const Syntax *syntax, const Node *node);

/* Appends to `names`, a GArray of GQuark, what may be the classes that a specialisation, operator
 * or member definition is for. It is of no use without them. */
void node_add_subjects(const Syntax *syntax, const Node *node, GArray *names);

/* The declarations that the compiler looks up for this token although nothing names them, with
 * spaces between; NULL for most tokens. */
const char *names_implied_by(const Syntax *syntax, guint index);
