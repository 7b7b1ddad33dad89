#include "reducer/passes/cuda/queries.h"

#define FEW_NAMESAKES 3
#define GUILTY_ODDS 8

GQuark name_of(const View *view, const Node *node)
{
    return node->name == SYNTAX_NONE ? 0 : view->tokens[node->name].name;
}

static guint first_mention_from(const GArray *mentions, guint index)
{
    guint low = 0, high = mentions->len;

    while (low < high) {
        guint middle = (low + high) / 2;

        if (index_at(mentions, middle) < index)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

GArray *uses_within(const View *view, guint name, Span scope)
{
    const GArray *mentions = tree_mentions(view->tree, view->tokens[name].name);
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(guint));

    for (guint i = first_mention_from(mentions, scope.start); i < mentions->len; i++) {
        guint at = index_at(mentions, i);

        if (at >= scope.end)
            break;
        bool is_member = is(view, at - 1, "::") || token_is_member(&view->tokens[at]);
        if (at != name && !is_member)
            g_array_append_val(uses, at);
    }
    return uses;
}

bool is_used_within(const View *view, guint name, Span scope)
{
    g_autoptr(GArray) uses = name == SYNTAX_NONE ? NULL : uses_within(view, name, scope);

    return uses && uses->len > 0;
}

bool is_written(const View *view, guint use)
{
    return (is_any(view, use + 1, "= += -= *= /= |= &= ^= ++ --") && !is(view, use - 1, "*")) ||
           is_any(view, use - 1, "++ --") ||
           (is(view, use - 1, "(") && view->tokens[use - 2].kind == TOKEN_STRING &&
            strpbrk(view->tokens[use - 2].text, "=+"));
}

static bool list_declares(const View *view, Span list, GQuark name)
{
    g_autoptr(GArray) parameters = syntax_parameters(view->syntax, list);

    for (guint i = 0; i < parameters->len; i++) {
        guint declared = declarator_at(parameters, i)->name;

        if (declared != SYNTAX_NONE && view->tokens[declared].name == name)
            return true;
    }
    return false;
}

static bool block_declares(const View *view, const Node *block, guint use)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(guint));

    for (const Node *child = block->child; child && child->span.start <= use; child = child->next)
        if (child->kind == NODE_VARIABLE || child->kind == NODE_ALIAS)
            syntax_declared_names(view->syntax, child, names);
    for (guint i = 0; i < names->len; i++)
        if (view->tokens[index_at(names, i)].name == view->tokens[use].name)
            return true;
    return false;
}

/* Whether the name is that of a parameter or variable around it. */
static bool is_local_name(const View *view, guint use)
{
    GQuark name = view->tokens[use].name;

    if (!name || is_any(view, use - 1, ". -> ::"))
        return false;
    for (const Node *node = syntax_node_at(view->syntax, use); node->parent; node = node->parent) {
        bool is_function = node->kind == NODE_FUNCTION || node->kind == NODE_LAMBDA;
        Span header = node->parentheses;

        if (node->kind == NODE_LOOP && !span_is_empty(header))
            header.end =
                MIN(syntax_find(view->syntax, span_inside(header), "; :"), header.end - 1) + 1;
        if (((is_function || node->kind == NODE_LOOP) && list_declares(view, header, name)) ||
            list_declares(view, template_list(view, node), name) ||
            ((is_function || node->kind == NODE_BLOCK) && block_declares(view, node, use)))
            return true;
    }
    return false;
}

bool depends_on_scope(const View *view, Span span)
{
    for (guint i = span.start; i < span.end; i++)
        if (is(view, i, "this") || is_local_name(view, i))
            return true;
    return false;
}

static bool may_mean_member(const View *view, const Node *class, guint use)
{
    const Node *around = syntax_node_at(view->syntax, use);
    const Node *function = node_enclosing(around, NODE_FUNCTION);
    const Node *other = node_enclosing(around, NODE_CLASS);

    if (is_any(view, use - 1, ". -> :: template"))
        return true;
    if (!span_has(class->span, use) && !(function && !span_is_empty(function->qualifier)) &&
        !(other && !span_is_empty(other->bases)))
        return false;
    return !is_local_name(view, use) ||
           (function && span_has(function->bases, use) && is_any(view, use + 1, "( {"));
}

GArray *uses_of(const View *view, const Node *node, guint name)
{
    bool is_member = node->parent->kind == NODE_CLASS;

    if (node_is_local(node) && !is_member)
        return uses_within(view, name, (Span){name, node->parent->span.end});

    const GArray *mentions = tree_mentions(view->tree, view->tokens[name].name);
    GArray *uses = g_array_new(FALSE, FALSE, sizeof(guint));
    for (guint i = 0; i < mentions->len; i++) {
        guint at = index_at(mentions, i);

        if (at == name || view->tokens[at].zone == ZONE_PRELUDE)
            continue;

        const Node *around = syntax_node_at(view->syntax, at);
        if (around->name == at && around->kind != NODE_INSTANTIATION && around->kind != NODE_USING)
            continue;
        if (is_member ? may_mean_member(view, node->parent, at)
                      : at > node->span.start && !is(view, at - 1, ".") && !is_local_name(view, at))
            g_array_append_val(uses, at);
    }
    return uses;
}

static guint arity_of(const View *view, const Node *function)
{
    g_autoptr(GArray) parts = syntax_split(view->syntax, span_inside(function->parentheses), ",");

    return parts->len;
}

/* The first token of a parameter list from `index` on that is no parameter's name or default. */
static guint type_token_from(const View *view, guint index, guint end)
{
    if (view->tokens[index].name && is_any(view, index + 1, ", ) = [") &&
        !is_any(view, index - 1, "( , :: < const"))
        index++;
    if (is(view, index, "="))
        while (index + 1 < end && !is(view, index, ","))
            index = syntax_skip(view->syntax, index);
    return index;
}

static bool have_same_types(const View *view, Span a, Span b)
{
    while (a.start < a.end && b.start < b.end &&
           view->tokens[a.start].text == view->tokens[b.start].text) {
        a.start = type_token_from(view, a.start + 1, a.end);
        b.start = type_token_from(view, b.start + 1, b.end);
    }
    return a.start >= a.end && b.start >= b.end;
}

/* A prototype may spell its types differently, which is forgiven where a name has few meanings. */
static bool are_overloads(const View *view, const Node *a, const Node *b, guint namesakes)
{
    bool are_plain = span_is_empty(a->arguments) && span_is_empty(b->arguments);

    if (are_plain && !span_is_empty(a->body) && !span_is_empty(b->body))
        return true;
    return are_plain && namesakes > FEW_NAMESAKES
               ? !have_same_types(view, a->parentheses, b->parentheses)
               : arity_of(view, a) != arity_of(view, b);
}

static GQuark scope_name_of(const View *view, const Node *node)
{
    for (guint i = node->qualifier.end; i > node->qualifier.start; i--) {
        if (is(view, i - 1, ">") && view->syntax->partners[i - 1] != SYNTAX_NONE)
            i = view->syntax->partners[i - 1] + 1;
        else if (view->tokens[i - 1].name)
            return view->tokens[i - 1].name;
    }
    return name_of(view, node->parent);
}

GPtrArray *redeclarations_of(const View *view, const Node *node)
{
    const GPtrArray *namesakes = tree_declarations(view->tree, name_of(view, node));
    GPtrArray *same = g_ptr_array_new();

    for (guint i = 0; i < namesakes->len && !node_is_local(node); i++) {
        const Node *other = namesakes->pdata[i];

        if (other != node && other->kind == node->kind &&
            view->tokens[other->span.start].zone != ZONE_PRELUDE &&
            !(node->kind == NODE_FUNCTION && are_overloads(view, node, other, namesakes->len)) &&
            scope_name_of(view, node) == scope_name_of(view, other))
            g_ptr_array_add(same, (void *)other);
    }
    g_ptr_array_insert(same, 0, (void *)node);
    return same;
}

guint start_of_part(const View *view, guint last)
{
    guint open = is_any(view, last, "> )") ? view->syntax->partners[last] : last + 1;

    if (open == SYNTAX_NONE || open == 0 || last == SYNTAX_NONE)
        return SYNTAX_NONE;
    if (is(view, last, ")") ? !is_any(view, open - 1, WORDS_TYPEOF) : !view->tokens[open - 1].name)
        return SYNTAX_NONE;
    return open - 1;
}

Span qualified_name(const View *view, guint name)
{
    Span arguments = syntax_group(view->syntax, name + 1, "<");
    Span span = {name, span_is_empty(arguments) ? name + 1 : arguments.end};

    for (;;) {
        guint colons = span.start - 1 - is(view, span.start - 1, "template");

        if (span.start == 0 || !is(view, colons, "::"))
            break;

        guint part = start_of_part(view, colons - 1);
        bool is_global =
            part == SYNTAX_NONE ||
            ((view->tokens[colons].flags & TOKEN_SPACED) &&
             !(view->tokens[colons + 1].flags & TOKEN_SPACED) &&
             view->tokens[colons].line == view->tokens[part].line && is(view, colons - 1, ">"));
        span.start = is_global ? colons : part;
        if (is_global)
            break;
    }
    span.start -= is(view, span.start - 1, "typename");
    return span;
}

bool holds_suspect(const View *view, Span span)
{
    return source_has_flag(view->source, span, TOKEN_SUSPECT);
}

double suspect_odds(const View *view, Span span)
{
    /* What is called mostly stands before its callers, so an earlier suspect is a deeper one. */
    return source_has_flag(view->source, span, TOKEN_GUILTY)
               ? GUILTY_ODDS
               : 2 - (double)span.start / view->source->count;
}

guint own_token_from(const Node **child, guint index)
{
    for (; *child && index >= (*child)->span.start; *child = (*child)->next)
        index = MAX(index, (*child)->span.end);
    return index;
}

const Node *function_around(const Node *node)
{
    do
        node = node->parent;
    while (node && node->kind != NODE_FUNCTION && node->kind != NODE_LAMBDA);
    return node;
}

const Node *outermost(const Node *node)
{
    while (node->parent && node->parent->kind != NODE_ROOT && node->parent->kind != NODE_NAMESPACE)
        node = node->parent;
    return node;
}

const Node *next_outermost(const View *view, const Node *node)
{
    for (guint i = node ? descendants_end(view, node) : 1; i < view->syntax->nodes->len; i++)
        if (syntax_node(view->syntax, i)->kind != NODE_NAMESPACE)
            return syntax_node(view->syntax, i);
    return NULL;
}

Span template_list(const View *view, const Node *node)
{
    Span list = {0};

    for (guint i = node->templates.start; i < node->templates.end; i = syntax_skip(view->syntax, i))
        if (is(view, i, "template"))
            list = syntax_group(view->syntax, i + 1, "<");
    return list;
}

Span result_type(const View *view, const Node *function)
{
    if (function->name == SYNTAX_NONE)
        return (Span){0};

    Span type = {function->head.start, function->qualifier.start};
    while (type.start < type.end) {
        guint next = syntax_skip_attributes(view->syntax, type.start);

        if (next == type.start && !is_any(view, next, WORDS_STORAGE) &&
            view->tokens[next].kind != TOKEN_STRING)
            break;
        type.start = MAX(next, type.start + 1);
    }
    for (guint i = type.start; i < type.end; i = syntax_skip(view->syntax, i))
        if (syntax_skip_attributes(view->syntax, i) > i || is_any(view, i, WORDS_STORAGE))
            type.end = i;
    return span_is_empty(type) ? (Span){0} : type;
}

guint descendants_end(const View *view, const Node *node)
{
    while (node->child)
        for (node = node->child; node->next;)
            node = node->next;
    return MIN(node->index + 1, view->syntax->nodes->len);
}

const Node *next_result(const View *view, const Node *function, const Node *node)
{
    for (guint i = node->index + 1, end = descendants_end(view, function); i < end; i++) {
        const Node *jump = syntax_node(view->syntax, i);

        if (jump->kind == NODE_JUMP && !span_is_empty(jump->value) &&
            function_around(jump) == function)
            return jump;
    }
    return NULL;
}

bool returns_value(const View *view, const Node *function)
{
    Span type = result_type(view, function);

    return !(span_length(type) == 1 && is(view, type.start, "void")) &&
           next_result(view, function, function);
}

Span item_of(const View *view, Span list, guint index)
{
    g_autoptr(GArray) items = syntax_split(view->syntax, span_inside(list), ",");

    return index < items->len ? span_at(items, index) : (Span){0};
}

bool is_field(const View *view, const Node *node)
{
    return node->kind == NODE_VARIABLE && node->parent->kind == NODE_CLASS &&
           !has(view, node->head, "static");
}

guint field_position(const View *view, const Node *field)
{
    g_autoptr(GArray) names = g_array_new(FALSE, FALSE, sizeof(guint));

    for (const Node *member = field->parent->child; member != field; member = member->next)
        if (is_field(view, member))
            syntax_declared_names(view->syntax, member, names);
    return names->len;
}

const Node *class_named(const View *view, GQuark name)
{
    const GPtrArray *nodes = tree_declarations(view->tree, name);

    for (guint i = 0; i < nodes->len; i++) {
        const Node *node = nodes->pdata[i];

        if (node->kind == NODE_CLASS && !span_is_empty(node->body) &&
            span_is_empty(node->arguments))
            return node;
    }
    return NULL;
}
