/* The two kinds of dead code that are not declarations reached by name. */
#pragma once

#include "reducer/syntax.h"

/* Marks the local declarations whose names nothing after them uses. With `kept`, a set of anchors,
 * those in it stay, and a use within a marked declaration does not count. Without, every use does.
 */
void find_unused_locals(const Syntax *syntax, GHashTable *kept, guint8 *is_dead);

/* Given the dead declarations, decides on namespaces and using-directives. */
void find_empty_namespaces(const Syntax *syntax, guint8 *is_dead);
