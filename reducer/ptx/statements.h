/* Cuts PTX into a flat list of statements, and finds the parts of one. Any tokens are accepted,
 * since the failure being reduced may be a syntax error. */
#pragma once

#include "reducer/source.h"

#define PTX_NONE G_MAXUINT

typedef enum {
    PTX_HEADER,   /* .version, .target or .address_size */
    PTX_FUNCTION, /* a prototype, or the head of a definition */
    PTX_OPEN,     /* of a body, of a scope within one, or of a section */
    PTX_CLOSE,
    PTX_VARIABLE, /* declares registers, or memory */
    PTX_LABEL,
    PTX_TABLE, /* a name for a .callprototype, .calltargets or .branchtargets */
    PTX_INSTRUCTION,
    PTX_FILE,
    PTX_LOC,
    PTX_SECTION, /* its head */
    PTX_DATA,    /* a line of a section */
    PTX_OTHER,   /* .pragma, .alias, and whatever is malformed */
} PtxKind;

typedef struct {
    PtxKind kind;
    Span span;
    guint head;     /* the token of the opcode, of .entry or .func, or else the first */
    guint function; /* the statement that heads the function it is in, or PTX_NONE */
    guint scope;    /* the PTX_OPEN that it is within, or PTX_NONE */
    guint last;     /* the PTX_CLOSE that ends what it heads or opens; else itself */
} PtxStatement;

/* Returns a GArray of PtxStatement, which cover every token. */
GArray *ptx_statements(const Source *source);

/* The lists are without their brackets. A part that is missing is empty. */
typedef struct {
    Span results, parameters, directives;
    guint name; /* a token, or PTX_NONE */
} PtxSignature;

PtxSignature ptx_signature(const Source *source, const PtxStatement *function);

/* The statement without its semicolon. */
Span ptx_text(const Source *source, const PtxStatement *statement);
Span ptx_modifiers(const Source *source, const PtxStatement *instruction);
Span ptx_operands(const Source *source, const PtxStatement *instruction);

/* Takes the first item off a list with commas. */
Span ptx_take_item(const Source *source, Span *list);

/* Item number `which`, from 0; empty if the list is shorter. */
Span ptx_item(const Source *source, Span list, guint which);

/* The first token of the span that is one of `words`, or PTX_NONE. */
guint ptx_find(const Source *source, Span span, const char *words);

/* Whether nearly every kernel has this opcode. */
static inline bool ptx_is_everyday(const Token *opcode)
{
    return token_in(opcode, "mov add ld mul setp st bra cvt fma shl and mad cvta sub shr or "
                            "selp xor ret call bar not neg min max abs div rem");
}

static inline bool ptx_is_guarded(const PtxStatement *instruction)
{
    return instruction->head > instruction->span.start;
}

/* The digits that end a name; possibly none. */
static inline const char *ptx_number_of(const char *name)
{
    const char *number = name + strlen(name);

    while (number > name && g_ascii_isdigit(number[-1]))
        number--;
    return number;
}
