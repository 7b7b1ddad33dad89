/* Shared by the two halves of the parser, which call each other. */
#pragma once

#include "reducer/cuda/keywords.h"
#include "reducer/syntax.h"

typedef struct {
    Syntax *syntax;
    guint depth;
} Parser;

/* A node that starts at `start`. The caller links it in. */
Node *parser_add(Parser *parser, Node *parent, NodeKind kind, guint start);

/* Each parses one item from the start of `span` into `node`, and takes at least a token. */
void parse_declaration(Parser *parser, Node *node, Span span);
void parse_statement(Parser *parser, Node *node, Span span);

/* Fills `parent` with the declarations or statements in `span`. */
void parse_items(Parser *parser, Node *parent, Span span, bool are_statements);

/* Adds the lambdas in `span` to the node's children. */
void parse_lambdas(Parser *parser, Node *node, Span span);

/* The index after the first semicolon outside groups, or the end of the span. */
guint parser_item_end(const Syntax *syntax, Span span);
