/* What passes ask about names and functions. The answers go by names and scopes, sharpened
 * by libclang's facts where there are any: a wrong one costs a compile, and no more. */
#pragma once

#include "reducer/passes/cuda/pass.h"

/* The name of a node, or 0 for an operator and for what has none. */
GQuark name_of(const View *view, const Node *node);

/* Of guint: the mentions of the name at `name` within `scope`, but for itself and for members. */
GArray *uses_within(const View *view, guint name, Span scope);
bool is_used_within(const View *view, guint name, Span scope);

/* The mention is assigned to, stepped, or the output of an asm. */
bool is_written(const View *view, guint use);

/* Of guint: the mentions that may refer to what `node` declares at `name`. */
GArray *uses_of(const View *view, const Node *node, guint name);

/* The declarations of the same entity: itself, its prototypes, and its specialisations. */
GPtrArray *redeclarations_of(const View *view, const Node *node);

/* The start of `b<c>` or `decltype(b)`, given its last token; SYNTAX_NONE for anything else. */
guint start_of_part(const View *view, guint last);

/* The whole of `typename a::b<c>::name<d>`, given the index of `name`. */
Span qualified_name(const View *view, guint name);

/* Whether the span uses a parameter, template parameter or variable of the function around it. */
bool depends_on_scope(const View *view, Span span);

bool holds_suspect(const View *view, Span span);

/* For a guess that keeps only `span`, which holds a suspect: the innermost is tried first. */
double suspect_odds(const View *view, Span span);

/* For a walk over a node's tokens that passes over its children, `*child` being the next of those:
 * the first such token from `index` on. */
guint own_token_from(const Node **child, guint index);

/* The function or lambda whose body holds the node, or NULL. */
const Node *function_around(const Node *node);

/* The declaration in a namespace that holds the node. */
const Node *outermost(const Node *node);

/* The next of those after `node`, or the first for NULL; NULL after the last. */
const Node *next_outermost(const View *view, const Node *node);

/* The parameter list of its own, innermost, `template <...>`; empty when it has none. */
Span template_list(const View *view, const Node *node);

/* Between a function's specifiers and its name; empty for a constructor. */
Span result_type(const View *view, const Node *function);
bool returns_value(const View *view, const Node *function);

/* Of a function or lambda: its next `return e;` after `node`, which may be itself. Or NULL. */
const Node *next_result(const View *view, const Node *function, const Node *node);

/* The nodes within `node`, itself excluded, are those from node->index + 1 up to this index. */
guint descendants_end(const View *view, const Node *node);

/* Of a bracketed list; empty when it has no such item. */
Span item_of(const View *view, Span list, guint index);

bool is_field(const View *view, const Node *node);

/* How many fields come before the first that `field` declares. */
guint field_position(const View *view, const Node *field);

/* The definition of the class, or of its primary template; NULL when there is none. */
const Node *class_named(const View *view, GQuark name);
