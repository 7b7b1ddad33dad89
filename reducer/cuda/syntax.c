/* Questions to ask of a parsed source. */
#include "reducer/syntax.h"

void syntax_free(Syntax *syntax)
{
    g_ptr_array_unref(syntax->nodes);
    g_free(syntax->partners);
    g_free(syntax);
}

Span syntax_group(const Syntax *syntax, guint index, const char *bracket)
{
    if (index >= syntax->source->count || !token_is(&syntax->tokens[index], bracket) ||
        syntax->partners[index] == SYNTAX_NONE)
        return (Span){0, 0};
    return (Span){index, syntax->partners[index] + 1};
}

guint syntax_find(const Syntax *syntax, Span span, const char *words)
{
    for (guint i = span.start; i < span.end; i = syntax_skip(syntax, i))
        if (!syntax->tokens[i].name && token_in(&syntax->tokens[i], words))
            return i;
    return SYNTAX_NONE;
}

GArray *syntax_split(const Syntax *syntax, Span span, const char *separator)
{
    GArray *parts = g_array_new(FALSE, FALSE, sizeof(Span));

    for (guint start = span.start; !span_is_empty(span) && start <= span.end;) {
        Span part = {start, MIN(syntax_find(syntax, (Span){start, span.end}, separator), span.end)};

        g_array_append_val(parts, part);
        start = part.end + 1;
    }
    return parts;
}

const Node *syntax_node_at(const Syntax *syntax, guint index)
{
    guint low = 0, high = syntax->nodes->len;

    /* The last node that starts at or before the token lies within the one we want. */
    while (high - low > 1) {
        guint middle = (low + high) / 2;

        *(syntax_node(syntax, middle)->span.start <= index ? &low : &high) = middle;
    }

    const Node *node = syntax_node(syntax, low);
    while (node->parent && !span_has(node->span, index))
        node = node->parent;
    return node;
}

const Node *node_enclosing(const Node *node, NodeKind kind)
{
    while (node && node->kind != kind)
        node = node->parent;
    return node;
}

bool node_is_local(const Node *node)
{
    return node_enclosing(node->parent, NODE_FUNCTION) || node_enclosing(node->parent, NODE_LAMBDA);
}

bool node_is_controlled(const Node *node)
{
    NodeKind above = node->parent ? node->parent->kind : NODE_ROOT;

    return node->kind != NODE_LAMBDA &&
           (above == NODE_IF || above == NODE_LOOP || above == NODE_SWITCH || above == NODE_TRY);
}

bool node_is_kernel(const Syntax *syntax, const Node *node)
{
    return node->kind == NODE_FUNCTION &&
           syntax_find(syntax, node->head, "__global__ __tile_global__") != SYNTAX_NONE;
}
