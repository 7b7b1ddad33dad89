/* The structure of CUDA C++, found from its tokens alone. It never fails and never drops a token:
 * what it cannot make sense of is still a declaration or statement, up to the next semicolon. So it
 * works where libclang does not, and on files whose macros are not expanded. */
#pragma once

#include "reducer/source.h"

#define SYNTAX_NONE G_MAXUINT
/* Deeper nesting is left as plain tokens. */
#define SYNTAX_DEPTH_LIMIT 200

typedef enum {
    NODE_ROOT,
    NODE_NAMESPACE, /* also extern "C" { } */
    NODE_CLASS,     /* a definition, with any declarators after it, or `struct S;` */
    NODE_ENUM,
    NODE_FUNCTION, /* with or without a body */
    NODE_VARIABLE, /* also a field, and a declaration within a function */
    NODE_ALIAS,    /* typedef, `using A = B`, a namespace alias, a concept */
    NODE_USING,    /* a using-declaration or using-directive */
    NODE_INSTANTIATION,
    NODE_ASSERTION,
    NODE_DIRECTIVE, /* a preprocessor line, or the start of a file */
    NODE_LABEL,     /* `public:`, `case 1:`, `done:` */
    NODE_BLOCK,
    NODE_IF,
    NODE_LOOP,
    NODE_SWITCH,
    NODE_TRY,
    NODE_JUMP, /* return, break, continue, goto */
    NODE_ASM,
    NODE_EXPRESSION, /* a statement; also what nothing else fits */
    NODE_LAMBDA,     /* not a statement: a child of the one that holds it */
} NodeKind;

typedef struct Node Node;
struct Node {
    NodeKind kind;
    Span span;        /* with its semicolon, and a pragma that applies to it */
    Span templates;   /* every `template <...>` before it */
    Span head;        /* what follows those, up to the body, initialiser or semicolon */
    guint name;       /* the (first) declared name, `operator` for one, or SYNTAX_NONE */
    Span qualifier;   /* `A<T>::` before the name */
    Span arguments;   /* `<...>` after the name of a specialisation */
    Span parentheses; /* a function's parameters; the condition of an if, loop or switch */
    Span bases;       /* from the colon: a class's bases, a constructor's initialisers */
    Span body;        /* with its braces */
    Span value;       /* the first initialiser with its `=`; what is aliased; what is returned */
    /* The children of a function or lambda are the statements of its body. Those of an if, loop,
     * switch or try are the statements that it controls. */
    Node *parent, *child, *next;
    guint index; /* in Syntax.nodes */
};

typedef struct {
    const Source *source;
    const Token *tokens;
    GPtrArray *nodes; /* of Node, each before its children; the first is the root */
    guint *partners;  /* for a bracket of any of the four kinds: its other half, or SYNTAX_NONE */
} Syntax;

/* Borrows `source`. */
Syntax *syntax_parse(const Source *source);
void syntax_free(Syntax *syntax);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Syntax, syntax_free)

static inline const Node *syntax_node(const Syntax *syntax, guint index)
{
    return syntax->nodes->pdata[index];
}

/* The index after token `index`, or after the whole group when it opens one. */
static inline guint syntax_skip(const Syntax *syntax, guint index)
{
    guint partner = syntax->partners[index];

    return partner != SYNTAX_NONE && partner > index ? partner + 1 : index + 1;
}

/* The group that opens at `index`, with its brackets; empty unless that token is `bracket`. */
Span syntax_group(const Syntax *syntax, guint index, const char *bracket);

/* The first of `words` (see token_in) in `span` and outside its groups, or SYNTAX_NONE. */
guint syntax_find(const Syntax *syntax, Span span, const char *words);

/* A GArray of Span: the parts between the separators that lie outside groups. */
GArray *syntax_split(const Syntax *syntax, Span span, const char *separator);

/* Each returns the index after what it names, or the index that it was given when there is none. */
guint syntax_skip_attributes(const Syntax *syntax, guint index);
guint syntax_name_end(const Syntax *syntax, guint index); /* `::a::b<c>::d` */
guint syntax_type_end(const Syntax *syntax, Span span);   /* `static const A<B>`, without any `*` */

bool syntax_starts_declaration(const Syntax *syntax, Span span);

/* Whether the parentheses at `open` are those of `(*f)(int)` or `(&a)[3]`. */
bool syntax_is_nested_declarator(const Syntax *syntax, guint open);

/* The innermost node that holds the token. */
const Node *syntax_node_at(const Syntax *syntax, guint index);

/* The nearest of that kind among the node and those around it, or NULL. */
const Node *node_enclosing(const Node *node, NodeKind kind);

/* Within the body of a function or lambda. */
bool node_is_local(const Node *node);

/* The sole statement under an if or loop without braces: something must stay in its place. */
bool node_is_controlled(const Node *node);

/* After `.` or `->`, but not after the arrow of a result type, which people set off with a space.
 */
static inline bool token_is_member(const Token *name)
{
    return token_is(name - 1, ".") ||
           (token_is(name - 1, "->") && !(name[-1].flags & name->flags & TOKEN_SPACED) &&
            !token_in(name + 1, "{ :: <"));
}

/* Has __global__. */
bool node_is_kernel(const Syntax *syntax, const Node *node);

/* One of the names that a variable declaration, typedef or parameter declares. */
typedef struct {
    Span type;  /* the specifiers, which all declarators of a declaration share */
    Span span;  /* `*p[3] = x` */
    guint name; /* SYNTAX_NONE for an unnamed parameter */
    Span value; /* `= x`, `{x}` or `(x)` */
} Declarator;

/* GArrays of Declarator: of a declaration, and of a bracketed list of (template) parameters. */
GArray *syntax_declarators(const Syntax *syntax, const Node *node);
GArray *syntax_parameters(const Syntax *syntax, Span list);

/* Appends to `names`, a GArray of guint, the token of each name that the node declares in the scope
 * around it. */
void syntax_declared_names(const Syntax *syntax, const Node *node, GArray *names);
