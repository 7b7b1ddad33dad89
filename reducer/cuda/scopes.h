/* The tree of namespaces, so that `copy` in one library does not reach `copy` in all the others.
 * An inline or unnamed namespace is one with its parent. */
#pragma once

#include "reducer/syntax.h"

typedef struct Scope Scope;
struct Scope {
    guint number;    /* from 0, the global one */
    guint opened_at; /* the token before which no name can mean it */
    Scope *parent;
    GHashTable *children; /* by name; aliases too */
    GPtrArray *visible;   /* itself, and what its using-directives bring in */
};

typedef struct {
    const Syntax *syntax;
    GPtrArray *all;
    Scope **of_node; /* the one that each node lies in */
} Scopes;

Scopes *scopes_new(const Syntax *syntax);
void scopes_free(Scopes *scopes);

/* The namespace that qualifies the name at `index`, as seen from `from`. NULL when it is not
 * qualified, or by something else, such as a class. */
const Scope *scopes_qualifier(const Scopes *scopes, const Scope *from, guint index);
