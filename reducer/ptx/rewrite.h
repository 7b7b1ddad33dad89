/* What the PTX passes have in common. Their Subject.tree is a PtxTree. */
#pragma once

#include "reducer/grammar.h"
#include "reducer/ptx/usage.h"

#define PASS(name, function, ...) void function(const Subject *subject, EditList *edits);
#include "reducer/passes/ptx/passes.def"
#undef PASS

/* Up to this many tokens, single instructions are worth editing; before, ranges go faster. */
#define PTX_SMALL 6000

static inline const PtxModule *ptx_module_of(const Subject *subject)
{
    return ((const PtxTree *)subject->tree)->module;
}

/* For an edit that takes a statement away with its slice. */
static inline double ptx_slice_odds(const PtxTree *tree, guint statement)
{
    double safety = MAX(1 - tree->risks[statement], 0.1);

    return safety * safety * safety;
}

/* Deletes an item of a list, with one of the commas beside it. */
void ptx_delete_item(Edit *edit, const Source *source, Span item);

G_GNUC_PRINTF(3, 4)
void ptx_add_code(GArray *tokens, const Source *source, const char *format, ...);

/* Makes the sweep keep a statement though nothing needs it any more. */
void ptx_pin(Edit *edit, const PtxModule *module, guint statement);

/* The one register that the instruction writes, if it has a plain one; else NULL. */
const PtxMention *ptx_destination(const PtxModule *module, guint statement);

/* The zero that can stand where a register is read, or NULL: addresses, guards and half precision
 * take no literal. */
const char *ptx_zero_for(const PtxModule *module, const PtxMention *read);

typedef enum {
    PTX_ZERO,
    PTX_ONE,
    PTX_LOADED,   /* from a parameter of the function */
    PTX_VOLATILE, /* from a special register, so that ptxas cannot know it */
} PtxStandIn;

/* Replaces an instruction by ones that give its registers other values. Returns false, with `edit`
 * untouched, if a register has a type for which there is no such value. */
bool ptx_stand_in(Edit *edit, const PtxModule *module, guint statement, PtxStandIn value);

/* Deletes the instructions in a range of statements of one function. What is read afterwards gets a
 * stand-in, and branches that leave the range stay. */
void ptx_clear_range(Edit *edit, const PtxTree *tree, Span range);

/* The definitions that no other function needs: kernels, and idle functions. A GArray of guint. */
GArray *ptx_outermost_functions(const PtxTree *tree);

/* For each head of a function, the next with the same name, in a ring. */
guint *ptx_other_heads(const PtxModule *module);

typedef struct {
    Span results, arguments; /* without their parentheses */
    guint callee;            /* a token */
} PtxCall;

PtxCall ptx_call(const PtxModule *module, guint statement);
