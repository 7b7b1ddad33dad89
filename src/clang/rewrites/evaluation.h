/* When an expression may be evaluated at another moment. Each answer lists what is allowed, so a
 * construct that we do not know, or a type that a template leaves open, is a no. */
#pragma once

#include "clang/rewrites/site.h"

/* It calls nothing, changes nothing, and reads nothing that is volatile. */
bool only_reads(const Element *expression);

/* It only reads, and no call could change its value. */
bool is_inert(const Site *site, const Element *expression);

/* The same for where it lies, whatever is stored there. */
bool has_inert_address(const Site *site, const Element *expression);

/* It is a value that may be copied unseen; it changes no variable by name; and it makes no
 * temporary that the rest of its statement could still need. */
bool may_stand_alone(const Element *expression);
