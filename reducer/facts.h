/* What only a real C++ front end knows: types, constants, and which code is used. Facts hang on
 * token ids, so they outlive edits elsewhere. One may be stale, which costs a compile and no more.
 */
#pragma once

#include "reducer/source.h"

typedef enum {
    FACT_TYPE,       /* of an expression, or of the declared name: its canonical spelling */
    FACT_VALUE,      /* of a constant expression or name: a literal */
    FACT_SIZE,       /* of the declared name's type, in bytes */
    FACT_ARGUMENTS,  /* on a template's name, or on the closing bracket of a call: the arguments of
                        an instantiation, with commas */
    FACT_PARAMETERS, /* on a kernel template's name: the parameter types of an instantiation, with
                        commas */
    FACT_CALL, /* on a function's name, for each instantiation, with tabs between: its class if any,
                  its own template arguments in their brackets, its result without a reference, and
                  the type of each parameter */
    FACT_USED, /* on a function's name: the user's code reaches it; the text is its turn among the
                  instantiations, or 0. On a class template's: it is instantiated */
    FACT_CALLEE,  /* on the closing bracket of a call: the id of the name in the function's
                     definition */
    FACT_FAILING, /* on a template's name, and from the compiler: the arguments of the instantiation
                     that it was at when it failed */
} FactKind;

typedef struct Facts Facts;

Facts *facts_new(void);
Facts *facts_ref(const Facts *facts);
void facts_unref(Facts *facts);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Facts, facts_unref)

/* Code in a template has one text for each instantiation; repeats are dropped. */
void facts_add(Facts *facts, FactKind kind, const Source *source, Span span, const char *text);

/* The same for a token that is known by its id. */
void facts_add_by_id(Facts *facts, FactKind kind, guint32 id, const char *text);

/* The text number `which`, from 0, or NULL. */
const char *facts_get(const Facts *facts, FactKind kind, const Source *source, Span span,
                      guint which);

bool facts_are_empty(const Facts *facts);
