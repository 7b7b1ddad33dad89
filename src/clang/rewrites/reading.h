/* The questions that several kinds of rewrite ask of types, functions and variables. */
#pragma once

#include "clang/rewrites/site.h"

/* These take canonical types. An integer is no bool, character or enum; a scalar is any number,
 * enum or pointer. */
bool type_is_integer(CXType type);
bool is_scalar_type(CXType type);
bool type_is_reference(CXType type);
bool types_match_unqualified(CXType a, CXType b);

/* Whether it was written with `auto`. `type` is not canonical. */
bool type_is_deduced(CXType type);

/* Only for the type of a declaration: libclang cannot measure that of every expression. */
bool type_is_dependent(CXType type);

bool function_is_constexpr(CXCursor function);

/* The innermost around the element, or itself; NULL outside any. */
const Element *enclosing_function(const Element *element);

/* The first child of that kind, or NULL. */
const Element *element_child(const Element *element, enum CXCursorKind kind);

/* In a function that is compiled for the GPU; with `only`, and never for the host or at compile
 * time. */
bool is_device_code(const Element *element, bool only);

/* What parentheses and implicit conversions hold. */
const Element *element_stripped(const Element *element);

bool is_assignment(const Element *element); /* `=`, `+=`, `++` and the like, on built-in types */
bool is_plain_assignment(const Element *element);

/* A parameter or local variable that lives on the stack. */
bool variable_is_automatic(CXCursor variable);

/* The variable of `T x = e;` as a statement in a block, where x is automatic; else NULL. */
const Element *initialised_local(const Site *site, const Element *statement);

/* An automatic scalar of the site's function that is only ever read and assigned by name, so that
 * no call or pointer can reach it. */
bool variable_is_private(const Site *site, CXCursor variable);

/* Whether anything within `root` means something by that name. */
bool element_mentions(const Element *root, const char *name);
