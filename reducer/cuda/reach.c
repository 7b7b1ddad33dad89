#include "reducer/cuda/reach.h"

#include "reducer/cuda/keywords.h"
#include "reducer/cuda/leftovers.h"

enum {
    NAME_USED = 1 << 0,        /* by itself or after `::` */
    NAME_USED_MEMBER = 1 << 1, /* in any way, also after `.` or `->` */
    NAME_OF_CLASS = 1 << 2,
    NAME_HOLDS_CLASS = 1 << 3, /* of a namespace with a live class */
};

/* Declarations that the compiler looks up although no token names them. */
static const char *const implied_names[][2] = {
    {"<<<", "__cudaPushCallConfiguration cudaLaunchDeviceV2 cudaGetParameterBufferV2 "
            "__cudaCDP2LaunchDeviceV2 __cudaCDP2GetParameterBufferV2"},
    {"<=>", "strong_ordering weak_ordering partial_ordering"},
    {"typeid", "type_info"},
    {"new", "new"},
    {"delete", "new"},
    {"virtual", "new"},
};

typedef struct {
    guint flags;
    guint local_to; /* the node being scanned, when it declares this name for itself */
    GSList *waiting;
} Name;

typedef struct {
    const Node *node;
    guint cause;       /* the token that made it live */
    const Node *waker; /* and the declaration that holds that token */
} Wake;

typedef struct {
    const Syntax *syntax;
    GHashTable *roots;
    Name *names;
    GQuark name_limit;
    guint8 *is_live;
    GArray *queue; /* of Wake, in the order of waking */
    guint scanned;
    Wake current;
    GArray *scratch; /* of guint */
    Reach *reach;
} Walk;

/* A declaration that can be removed by itself: one in a namespace, or in a class outside functions.
 */
static bool is_unit(const Node *node)
{
    return node->parent && node->kind != NODE_NAMESPACE && node->kind != NODE_LAMBDA &&
           !node_is_local(node);
}

static const Node *class_of(const Node *node)
{
    return node->parent->kind == NODE_CLASS ? node->parent : NULL;
}

static bool has_word(const Syntax *syntax, const Node *node, const char *words)
{
    return syntax_find(syntax, node->head, words) != SYNTAX_NONE;
}

static bool is_operator(const Syntax *syntax, const Node *node)
{
    return node->name != SYNTAX_NONE && !syntax->tokens[node->name].name;
}

/* A member without which the class is another class. */
static bool is_structural(const Syntax *syntax, const Node *node)
{
    bool is_plain = node->name == SYNTAX_NONE || is_operator(syntax, node);

    switch (node->kind) {
    case NODE_VARIABLE:
        return !has_word(syntax, node, "static friend");
    case NODE_FUNCTION:
        return is_plain || has_word(syntax, node, "virtual") ||
               token_in(&syntax->tokens[node->head.end - 1], "override final");
    case NODE_CLASS:
        return is_plain || (!span_is_empty(node->body) && node->span.end > node->body.end + 1);
    case NODE_ENUM:
        return !span_is_empty(node->body) && node->span.end > node->body.end + 1;
    case NODE_ASSERTION:
    case NODE_DIRECTIVE:
        return false;
    default:
        return is_plain;
    }
}

static bool is_root(const Walk *walk, const Node *node)
{
    const Syntax *syntax = walk->syntax;
    const Token *first = &syntax->tokens[node->span.start];

    if (g_hash_table_contains(walk->roots, node_anchor(syntax, node)) ||
        first->kind == TOKEN_FILE ||
        (node->name != SYNTAX_NONE && syntax->tokens[node->name].flags & TOKEN_PINNED))
        return true;
    if (node->kind == NODE_DIRECTIVE && strstr(first->text, "pack"))
        return true;
    if (class_of(node))
        return is_structural(syntax, node);
    if (first->zone != ZONE_USER)
        return false;
    if (node->kind != NODE_FUNCTION || span_is_empty(node->body))
        return node->kind == NODE_INSTANTIATION;
    return span_length(node->templates) <= 3 &&
           (node_is_kernel(syntax, node) ||
            !has_word(syntax, node,
                      "__device__ static inline __inline__ __forceinline__ constexpr"));
}

static GQuark operator_key(const Syntax *syntax, const Node *node)
{
    const Token *symbol = &syntax->tokens[node->name + 1];

    if (symbol->kind == TOKEN_STRING)
        return symbol[1].name;
    return token_in(symbol, "new delete") ? g_quark_try_string("new") : 0;
}

static void wait_for(Walk *walk, GQuark name, const Node *node)
{
    walk->names[name].waiting = g_slist_prepend(walk->names[name].waiting, (void *)node);
}

/* Whether one of the node's names is used. Otherwise it waits for them. */
static bool name_is_wanted(Walk *walk, const Node *node, bool may_wait)
{
    const Syntax *syntax = walk->syntax;
    guint wanted = class_of(node) || !span_is_empty(node->qualifier) ? NAME_USED_MEMBER : NAME_USED;
    GArray *names = g_array_set_size(walk->scratch, 0);

    syntax_declared_names(syntax, node, names);
    for (guint i = 0; i < names->len; i++)
        g_array_index(names, guint, i) = syntax->tokens[g_array_index(names, guint, i)].name;
    if (is_operator(syntax, node) && node->kind != NODE_INSTANTIATION) {
        GQuark key = operator_key(syntax, node);

        if (!key)
            return node->kind != NODE_USING || syntax->tokens[node->name].zone != ZONE_PRELUDE;
        g_array_append_val(names, key);
    }
    for (guint i = 0; i < names->len; i++)
        if (walk->names[g_array_index(names, guint, i)].flags & wanted)
            return true;
    for (guint i = 0; may_wait && i < names->len; i++)
        wait_for(walk, g_array_index(names, guint, i), node);
    return false;
}

static bool is_template_parameter(const Syntax *syntax, const Node *node, GQuark name)
{
    for (guint i = node->templates.start; i < node->templates.end; i++)
        if (syntax->tokens[i].name == name && token_in(&syntax->tokens[i + 1], ", > ="))
            return true;
    return false;
}

static GQuark unused_class_in(const Walk *walk, Span span)
{
    for (guint i = span.start; i < span.end; i++) {
        const Token *token = &walk->syntax->tokens[i];

        if ((walk->names[token->name].flags & (NAME_OF_CLASS | NAME_USED)) == NAME_OF_CLASS)
            return token->name;
    }
    return 0;
}

/* The class that each type in a list is made of. One in its arguments, or behind `typename`, may
 * only serve to compute the type. */
static GQuark unused_class_in_list(const Walk *walk, Span list)
{
    const Syntax *syntax = walk->syntax;
    g_autoptr(GArray) items = syntax_parameters(syntax, list);
    GQuark missing = 0;

    for (guint i = 0; !missing && i < items->len; i++) {
        Span type = g_array_index(items, Declarator, i).type;

        for (guint j = type.start; !missing && j < type.end; j = syntax_skip(syntax, j)) {
            guint after =
                token_is(&syntax->tokens[j + 1], "<") ? syntax_skip(syntax, j + 1) : j + 1;

            if (!token_is(&syntax->tokens[after], "::"))
                missing = unused_class_in(walk, (Span){j, j + 1});
        }
    }
    return missing;
}

/* A specialisation, operator or member definition is of no use without the classes it is for. */
static GQuark missing_class(const Walk *walk, const Node *node)
{
    GQuark missing = unused_class_in(walk, node->qualifier);

    if (!missing)
        missing = unused_class_in_list(walk, node->arguments);
    if (!missing && is_operator(walk->syntax, node) && !class_of(node))
        missing = unused_class_in_list(walk, node->parentheses);
    return missing && !is_template_parameter(walk->syntax, node, missing) ? missing : 0;
}

static GQuark namespace_of(const Syntax *syntax, const Node *node)
{
    for (node = node->parent; node; node = node->parent)
        if (node->kind == NODE_NAMESPACE && node->name != SYNTAX_NONE &&
            !has_word(syntax, node, "inline"))
            return syntax->tokens[node->name].name;
    return 0;
}

/* A library's operator is found through the classes of its namespace, so it needs one at least. */
static GQuark missing_namespace(const Walk *walk, const Node *node)
{
    const Syntax *syntax = walk->syntax;
    bool is_found_by_arguments =
        is_operator(syntax, node) && !class_of(node) && span_is_empty(node->qualifier) &&
        syntax->tokens[node->name].zone != ZONE_USER && !operator_key(syntax, node);
    GQuark name = is_found_by_arguments ? namespace_of(syntax, node) : 0;

    return name && !(walk->names[name].flags & NAME_HOLDS_CLASS) ? name : 0;
}

static void wake(Walk *walk, const Node *node)
{
    Wake entry = {node, walk->current.cause, walk->current.node};

    walk->is_live[node->index] = true;
    g_array_append_val(walk->queue, entry);
}

static void consider(Walk *walk, const Node *node, bool is_first_time)
{
    if (walk->is_live[node->index])
        return;
    if (is_first_time && is_root(walk, node)) {
        wake(walk, node);
    } else if (name_is_wanted(walk, node, is_first_time)) {
        GQuark missing = missing_class(walk, node);

        missing = missing ? missing : missing_namespace(walk, node);

        if (missing)
            wait_for(walk, missing, node);
        else
            wake(walk, node);
    }
}

static void use(Walk *walk, GQuark quark, guint how)
{
    Name *name = &walk->names[quark];

    if (!quark || quark >= walk->name_limit || (name->flags & how) == how)
        return;
    name->flags |= how;

    GSList *waiting =
        name->flags & NAME_USED ? g_steal_pointer(&name->waiting) : g_slist_copy(name->waiting);
    for (GSList *item = waiting; item; item = item->next)
        consider(walk, item->data, false);
    g_slist_free(waiting);
}

static void use_words(Walk *walk, const char *words)
{
    g_auto(GStrv) names = g_strsplit(words, " ", -1);

    for (char **name = names; *name; name++)
        use(walk, g_quark_try_string(*name), NAME_USED | NAME_USED_MEMBER);
}

static void use_implied(Walk *walk, guint index)
{
    const Token *token = &walk->syntax->tokens[index];

    if (token->kind == TOKEN_NUMBER) {
        const char *suffix = token->text + strspn(token->text, "0123456789.'");

        if (*suffix && !strchr("fFuUlLxXeE", *suffix))
            use_words(walk, suffix);
    } else if (token_is(token, "for")) {
        Span header = span_inside(syntax_group(walk->syntax, index + 1, "("));

        if (syntax_find(walk->syntax, header, ";") == SYNTAX_NONE)
            use_words(walk, "begin end initializer_list");
    } else if (token_is(token, "auto") && token_is(token + 1 + token_in(token + 1, "& &&"), "[")) {
        use_words(walk, "get tuple_size tuple_element");
    } else if (token->text[1] && !(token_is(token, "delete") && token_is(token + 1, ";"))) {
        for (guint i = 0; i < G_N_ELEMENTS(implied_names); i++)
            if (token_is(token, implied_names[i][0]))
                use_words(walk, implied_names[i][1]);
    }
}

static bool is_own_member(const Syntax *syntax, const Node *node)
{
    return class_of(node) && node->kind != NODE_USING && !has_word(syntax, node, "friend");
}

static void scan_tokens(Walk *walk, const Node *node, Span span)
{
    for (guint i = span.start; i < span.end; i++) {
        const Token *token = &walk->syntax->tokens[i];
        bool is_member = token_is_member(token) && !token_is(token + 1, "::");

        walk->current.cause = i;
        if (!token->name)
            use_implied(walk, i);
        else if (is_member || (i == node->name && is_own_member(walk->syntax, node)))
            use(walk, token->name, NAME_USED_MEMBER);
        else if (walk->names[token->name].local_to != node->index || token_in(token + 1, "( <") ||
                 token_is(token - 1, "::"))
            use(walk, token->name, NAME_USED | NAME_USED_MEMBER);
    }
}

static void mark_parameters(Walk *walk, const Node *unit, Span list)
{
    g_autoptr(GArray) parameters = syntax_parameters(walk->syntax, list);

    for (guint i = 0; i < parameters->len; i++) {
        const Declarator *parameter = &g_array_index(parameters, Declarator, i);

        if (parameter->name != SYNTAX_NONE)
            walk->names[walk->syntax->tokens[parameter->name].name].local_to = unit->index;
    }
}

/* Parameters and variables called `size` or `y0` would otherwise bring in half the library. */
static void mark_local_names(Walk *walk, const Node *unit)
{
    const Syntax *syntax = walk->syntax;

    mark_parameters(walk, unit, unit->parentheses);
    for (const Node *scope = unit; scope; scope = class_of(scope))
        if (!span_is_empty(scope->templates))
            mark_parameters(walk, unit, syntax_group(syntax, scope->templates.start + 1, "<"));
    for (guint i = unit->index + 1; unit->kind == NODE_FUNCTION && i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (node->span.start >= unit->span.end)
            break;
        if (node->kind == NODE_VARIABLE && node->parent == unit && node->name != SYNTAX_NONE)
            walk->names[syntax->tokens[node->name].name].local_to = unit->index;
    }
}

/* Scans the node's own tokens: not its members, and not variables that are already dead. */
static void scan(Walk *walk, const Node *unit, const Node *node)
{
    guint from = node->span.start;

    for (const Node *child = node->child; child; child = child->next) {
        scan_tokens(walk, unit, (Span){from, child->span.start});
        from = child->span.end;
        if (node == unit && is_unit(child))
            consider(walk, child, true);
        else if (!walk->reach->is_dead[child->index])
            scan(walk, unit, child);
    }
    scan_tokens(walk, unit, (Span){from, node->span.end});
}

static void run(Walk *walk)
{
    for (; walk->scanned < walk->queue->len; walk->scanned++) {
        const Node *node = g_array_index(walk->queue, Wake, walk->scanned).node;

        walk->current = (Wake){node, node->span.start};
        if (node->kind == NODE_CLASS || node->kind == NODE_ENUM)
            use(walk, namespace_of(walk->syntax, node), NAME_HOLDS_CLASS);
        mark_local_names(walk, node);
        scan(walk, node, node);
    }
    walk->current = (Wake){0};
}

static void start(Walk *walk, const Syntax *syntax, GHashTable *roots)
{
    guint count = syntax->nodes->len;

    *walk = (Walk){syntax, roots, .name_limit = g_quark_from_static_string("new") + 1};
    for (guint i = 0; i < syntax->source->count; i++)
        walk->name_limit = MAX(walk->name_limit, syntax->tokens[i].name + 1);
    walk->names = g_new0(Name, walk->name_limit);
    walk->is_live = g_new0(guint8, count);
    walk->queue = g_array_new(FALSE, FALSE, sizeof(Wake));
    walk->scratch = g_array_new(FALSE, FALSE, sizeof(guint));
    walk->reach = g_new(Reach, 1);
    *walk->reach = (Reach){g_new0(guint8, count), g_new0(guint, syntax->source->count + 1)};
    for (guint i = 0; i < count; i++) {
        const Node *node = syntax_node(syntax, i);

        if ((node->kind == NODE_CLASS || node->kind == NODE_ENUM) && node->name != SYNTAX_NONE &&
            is_unit(node) && !class_of(node))
            walk->names[syntax->tokens[node->name].name].flags |= NAME_OF_CLASS;
    }
    walk->names[0].flags = 0;
}

static void run_from_roots(Walk *walk)
{
    for (guint i = 0; i < walk->syntax->nodes->len; i++) {
        const Node *node = syntax_node(walk->syntax, i);

        if (is_unit(node) && !class_of(node))
            consider(walk, node, true);
    }
    run(walk);
}

static Reach *finish(Walk *walk)
{
    g_autofree guint *reached = g_new0(guint, walk->syntax->nodes->len);

    for (guint i = walk->queue->len; i > 0; i--) {
        const Wake *entry = &g_array_index(walk->queue, Wake, i - 1);
        const Node *node = entry->node;

        if (walk->syntax->tokens[node->span.start].zone != ZONE_PRELUDE)
            reached[node->index] +=
                span_length(node->span) - (node->kind == NODE_CLASS ? span_length(node->body) : 0);
        if (entry->waker) {
            reached[entry->waker->index] += reached[node->index];
            walk->reach->wakes[entry->cause] += reached[node->index];
        }
    }
    for (GQuark name = 0; name < walk->name_limit; name++)
        g_slist_free(walk->names[name].waiting);
    g_free(walk->names);
    g_free(walk->is_live);
    g_array_unref(walk->queue);
    g_array_unref(walk->scratch);
    return walk->reach;
}

Reach *reach_from(const Syntax *syntax, GHashTable *roots)
{
    Walk walk;

    start(&walk, syntax, roots);
    find_unused_locals(syntax, roots, walk.reach->is_dead);
    run_from_roots(&walk);
    for (guint i = 0; i < syntax->nodes->len; i++)
        if (is_unit(syntax_node(syntax, i)))
            walk.reach->is_dead[i] = !walk.is_live[i];
    find_empty_namespaces(syntax, walk.reach->is_dead);
    return finish(&walk);
}

/* Roots what is still dead, last first: users come after what they use, so few roots are needed. */
static void root_the_rest(Walk *walk, guint zones, bool members)
{
    const Syntax *syntax = walk->syntax;

    for (guint i = syntax->nodes->len; i > 0; i--) {
        const Node *node = syntax_node(syntax, i - 1);

        if (walk->is_live[node->index] || !is_unit(node) || (class_of(node) != NULL) != members ||
            !(zones >> syntax->tokens[node->span.start].zone & 1) ||
            (node->kind == NODE_USING && node->name == SYNTAX_NONE))
            continue;
        g_hash_table_add(walk->roots, node_anchor(syntax, node));
        walk->reach->is_dead[node->index] = true;
        wake(walk, node);
        run(walk);
    }
}

Reach *reach_everything(const Syntax *syntax, guint zones, GHashTable *roots)
{
    g_autofree guint8 *is_unused = g_new0(guint8, syntax->nodes->len);
    Walk walk;

    start(&walk, syntax, roots);
    find_unused_locals(syntax, NULL, is_unused);
    run_from_roots(&walk);
    root_the_rest(&walk, zones, false);
    root_the_rest(&walk, zones, true);
    for (guint i = 0; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (is_unused[i] && zones >> syntax->tokens[node->span.start].zone & 1) {
            g_hash_table_add(roots, node_anchor(syntax, node));
            walk.reach->is_dead[i] = true;
        }
    }
    return finish(&walk);
}

Source *reach_remove_dead(const Reach *reach, const Syntax *syntax)
{
    const Source *source = syntax->source;
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    guint done = 0;

    for (guint i = 1; i < syntax->nodes->len; i++) {
        Span span = syntax_node(syntax, i)->span;

        if (reach->is_dead[i] && span.start >= done) {
            g_array_append_vals(tokens, source->tokens + done, span.start - done);
            done = span.end;
        }
    }
    g_array_append_vals(tokens, source->tokens + done, source->count - done);
    return source_new(source->language, tokens, source->files);
}

void reach_free(Reach *reach)
{
    g_free(reach->is_dead);
    g_free(reach->wakes);
    g_free(reach);
}
