/* What the kinds of rewrite can tell about code from its text alone. */
#pragma once

#include "triage/rewrite.h"

/* As it stands in the file, with its spacing. */
char *site_text(const Site *site, Span span);

/* These look inside brackets too. */
bool span_has_word(const Site *site, Span span, const char *words);
bool span_has_name(const Site *site, Span span, GQuark name);

/* What follows `#define NAME` in the user's files, parameters included, or NULL. */
const char *site_macro_body(const Site *site, const Token *name);

/* The words of a function before its name, with the user's macros expanded. */
char *function_specifiers(const Site *site, const Node *function);

/* In a function that is compiled for the GPU; with `only`, and not for the host as well. */
bool is_device_code(const Site *site, const Node *node, bool only);

/* A statement in a block, so that another may stand beside it. */
bool may_have_neighbours(const Site *site, const Node *node);

/* A number, a bool or a pointer, that is no array or reference. */
bool is_scalar(const Site *site, const Declarator *declarator);
bool is_pointer(const Site *site, const Declarator *declarator);
bool is_scalar_type_word(const Token *token);

/* Finds the declarator of `T x = e;` in a function, where x is an ordinary variable. */
bool read_initialised_local(const Site *site, const Node *node, Declarator *declarator);

/* Calls nothing and changes nothing. */
bool is_pure(const Site *site, Span span);

/* Of Site, with `rewrites` shared: the functions of that name in the user's files. */
GArray *site_find_functions(const Site *site, GQuark name);

/* The words of the result type, or NULL when only a compiler could tell what they mean. */
char *function_result_type(const Site *function);
