/* A declaration waits for one of its names to be used in its namespace, and for the classes that
 * it is about. Once live, its own tokens are scanned for more uses. */
#include "reducer/cuda/reach.h"

#include "reducer/cuda/leftovers.h"
#include "reducer/cuda/needs.h"
#include "reducer/cuda/scopes.h"

enum {
    NAME_MENTIONED = 1 << 0, /* in any way, which is enough for a member */
    NAME_CALLED = 1 << 1, /* without a qualifier, so the arguments may find it in any namespace */
    NAME_EVERYWHERE = 1 << 2, /* counts as used in all namespaces */
    NAME_OF_CLASS = 1 << 3,
    NAME_IS_LIVE = 1 << 4, /* a declaration of it in some namespace is */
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

/* What is known of a name together with a namespace, or with a class. */
typedef enum { PAIR_USED_IN, PAIR_USED_FROM, PAIR_DECLARED_IN, PAIR_MEMBER_OF } PairKind;

typedef struct {
    const Syntax *syntax;
    GHashTable *roots;
    Scopes *scopes;
    Name *names;
    GQuark name_limit;
    GHashTable *pairs;
    guint8 *has_class;       /* for each scope: one of its classes is live */
    GSList **awaiting_class; /* for each scope */
    guint8 *is_live;
    GArray *queue; /* of Wake, in the order of waking */
    guint scanned;
    Wake current;
    guint8 *is_later; /* for each node: an earlier one in its namespace declares its name */
    GArray *scratch;  /* of guint */
    Reach *reach;
    bool ignores_entries;
} Walk;

static void *pair(PairKind kind, guint number, GQuark name)
{
    return GSIZE_TO_POINTER((gsize)kind << 62 | (gsize)number << 32 | name);
}

static const Scope *scope_of(const Walk *walk, const Node *node)
{
    return walk->scopes->of_node[node->index];
}

static bool is_root(const Walk *walk, const Node *node)
{
    const Syntax *syntax = walk->syntax;
    bool may_stand_alone =
        !walk->ignores_entries || node_class(node) || node->kind == NODE_DIRECTIVE;

    return g_hash_table_contains(walk->roots, node_anchor(syntax, node)) ||
           (may_stand_alone && node_stands_alone(syntax, node)) ||
           (node->name != SYNTAX_NONE && syntax->tokens[node->name].flags & TOKEN_PINNED);
}

static void wait_in(GSList **list, const Node *node)
{
    *list = g_slist_prepend(*list, (void *)node);
}

/* Argument-dependent lookup finds a function only through a class of its namespace. */
static bool can_be_found(Walk *walk, const Node *node)
{
    guint scope = scope_of(walk, node)->number;

    if (!walk->has_class[scope])
        wait_in(&walk->awaiting_class[scope], node);
    return walk->has_class[scope];
}

static bool name_is_used(Walk *walk, const Node *node, GQuark name)
{
    guint flags = walk->names[name].flags;

    if (node_class(node) || !span_is_empty(node->qualifier) || !(flags & NAME_MENTIONED))
        return flags & NAME_MENTIONED;
    return flags & NAME_EVERYWHERE ||
           g_hash_table_contains(walk->pairs,
                                 pair(PAIR_USED_IN, scope_of(walk, node)->number, name)) ||
           (flags & NAME_CALLED && (node->kind == NODE_FUNCTION || node->kind == NODE_USING) &&
            can_be_found(walk, node));
}

/* Otherwise it waits, unless it is waiting for its names already. */
static bool is_wanted(Walk *walk, const Node *node, bool is_first_time)
{
    const Syntax *syntax = walk->syntax;
    GArray *names = g_array_set_size(walk->scratch, 0);

    if (node->kind == NODE_INSTANTIATION)
        return false;
    syntax_declared_names(syntax, node, names);
    for (guint i = 0; i < names->len; i++)
        g_array_index(names, guint, i) = syntax->tokens[g_array_index(names, guint, i)].name;
    if (node_is_operator(syntax, node)) {
        GQuark key = operator_key(syntax, node);

        if (!key)
            return syntax->tokens[node->name].zone == ZONE_USER || !scope_of(walk, node)->parent ||
                   !span_is_empty(node->qualifier) || can_be_found(walk, node);
        g_array_append_val(names, key);
    }
    for (guint i = 0; i < names->len; i++)
        if (name_is_used(walk, node, g_array_index(names, guint, i)))
            return true;
    for (guint i = 0; is_first_time && i < names->len; i++)
        wait_in(&walk->names[g_array_index(names, guint, i)].waiting, node);
    return false;
}

static bool has_its_subjects(Walk *walk, const Node *node)
{
    GArray *subjects = g_array_set_size(walk->scratch, 0);

    if (walk->is_later[node->index] || !node_is_overload(walk->syntax, node))
        node_add_subjects(walk->syntax, node, subjects);
    for (guint i = 0; i < subjects->len; i++) {
        Name *subject = &walk->names[g_array_index(subjects, GQuark, i)];

        if ((subject->flags & (NAME_OF_CLASS | NAME_IS_LIVE)) == NAME_OF_CLASS) {
            if (!g_slist_find(subject->waiting, node))
                wait_in(&subject->waiting, node);

            return false;
        }
    }
    return true;
}

static void wake(Walk *walk, const Node *node)
{
    Wake entry = {node, walk->current.cause, walk->current.node};

    walk->is_live[node->index] = true;
    g_array_append_val(walk->queue, entry);
}

static void consider(Walk *walk, const Node *node, bool is_first_time)
{
    if (!walk->is_live[node->index] &&
        ((is_first_time && is_root(walk, node)) ||
         (is_wanted(walk, node, is_first_time) && has_its_subjects(walk, node))))
        wake(walk, node);
}

/* Those that do not wake stay in the list. */
static void reconsider(Walk *walk, GSList **waiting)
{
    for (GSList *rest = g_steal_pointer(waiting); rest; rest = g_slist_delete_link(rest, rest)) {
        const Node *node = rest->data;

        consider(walk, node, false);
        if (!walk->is_live[node->index] && !(*waiting && (*waiting)->data == node))
            wait_in(waiting, node);
    }
}

static bool add_flags(Walk *walk, GQuark name, guint flags)
{
    bool is_new = (walk->names[name].flags & flags) != flags;

    walk->names[name].flags |= flags;
    return is_new;
}

static bool add_use_in(Walk *walk, const Scope *scope, GQuark name)
{
    bool is_new = false;

    for (guint i = 0; i < scope->visible->len; i++)
        is_new |= g_hash_table_add(
            walk->pairs, pair(PAIR_USED_IN, ((Scope *)scope->visible->pdata[i])->number, name));
    return is_new;
}

static bool is_own_name(const Walk *walk, const Node *unit, const Token *token)
{
    if (walk->names[token->name].local_to == unit->index && !token_in(token + 1, "( <"))
        return true;
    /* As in `using Layout = Layout<T>;`, where the member is not yet declared. */
    if (unit->kind != NODE_FUNCTION && unit->name != SYNTAX_NONE &&
        token->name == walk->syntax->tokens[unit->name].name)
        return token == &walk->syntax->tokens[unit->name] && node_class(unit);
    for (const Node *class = node_class(unit); class; class = node_class(class))
        if (g_hash_table_contains(walk->pairs, pair(PAIR_MEMBER_OF, class->index, token->name)))
            return true;
    return false;
}

static void use_name(Walk *walk, const Node *unit, guint index)
{
    const Token *token = &walk->syntax->tokens[index];
    const Scope *from = scope_of(walk, unit);
    const Scope *qualifier = scopes_qualifier(walk->scopes, from, index);
    bool is_qualified = token_is(token - 1 - token_is(token - 1, "template"), "::");
    bool is_new = add_flags(walk, token->name, NAME_MENTIONED);

    if (qualifier) {
        is_new |= add_use_in(walk, qualifier, token->name);
    } else if (!is_qualified && !(token_is_member(token) && !token_is(token + 1, "::")) &&
               !is_own_name(walk, unit, token)) {
        guint after = token_is(token + 1, "<") ? syntax_skip(walk->syntax, index + 1) : index + 1;

        if (token_is(&walk->syntax->tokens[after], "(") && index != unit->name)
            is_new |= add_flags(walk, token->name, NAME_CALLED);
        /* A member that is defined in another namespace than its class sees the class's too. */
        if (!span_is_empty(unit->qualifier) && unit->kind != NODE_USING &&
            walk->syntax->tokens[index].zone == ZONE_USER)
            is_new |= add_flags(walk, token->name, NAME_EVERYWHERE);
        if (g_hash_table_add(walk->pairs, pair(PAIR_USED_FROM, from->number, token->name)))
            for (; from; from = from->parent)
                is_new |= add_use_in(walk, from, token->name);
    }
    if (is_new)
        reconsider(walk, &walk->names[token->name].waiting);
}

static void use_implied(Walk *walk, const char *words)
{
    g_auto(GStrv) names = g_strsplit(words, " ", -1);

    for (char **word = names; *word; word++) {
        GQuark name = g_quark_try_string(*word);

        if (name && name < walk->name_limit &&
            add_flags(walk, name, NAME_MENTIONED | NAME_EVERYWHERE))
            reconsider(walk, &walk->names[name].waiting);
    }
}

static void scan_tokens(Walk *walk, const Node *unit, Span span)
{
    for (guint i = span.start; i < span.end; i++) {
        const char *implied =
            walk->syntax->tokens[i].name ? NULL : names_implied_by(walk->syntax, i);

        walk->current.cause = i;
        if (walk->syntax->tokens[i].name)
            use_name(walk, unit, i);
        else if (implied)
            use_implied(walk, implied);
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
    for (const Node *scope = unit; scope; scope = node_class(scope))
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
        if (node == unit && node_is_unit(child))
            consider(walk, child, true);
        else if (!walk->reach->is_dead[child->index])
            scan(walk, unit, child);
    }
    scan_tokens(walk, unit, (Span){from, node->span.end});
}

/* A class's own members hide whatever else has their names. */
static void note_members(Walk *walk, const Node *class)
{
    for (const Node *member = class->child; member; member = member->next) {
        GQuark name = member->name == SYNTAX_NONE ? 0 : walk->syntax->tokens[member->name].name;
        bool is_constructor =
            class->name != SYNTAX_NONE && name == walk->syntax->tokens[class->name].name;

        if (name && !is_constructor && !node_has_word(walk->syntax, member, "friend"))
            g_hash_table_add(walk->pairs, pair(PAIR_MEMBER_OF, class->index, name));
    }
}

static void note_live(Walk *walk, const Node *node)
{
    GQuark name = node->name == SYNTAX_NONE ? 0 : walk->syntax->tokens[node->name].name;
    guint scope = scope_of(walk, node)->number;

    if (name && add_flags(walk, name, node->kind == NODE_FUNCTION ? 0 : NAME_IS_LIVE))
        reconsider(walk, &walk->names[name].waiting);
    if (node->kind == NODE_CLASS)
        note_members(walk, node);

    if ((node->kind == NODE_CLASS || node->kind == NODE_ENUM) && !walk->has_class[scope]) {
        walk->has_class[scope] = true;
        reconsider(walk, &walk->awaiting_class[scope]);
    }
}

static void run(Walk *walk)
{
    for (; walk->scanned < walk->queue->len; walk->scanned++) {
        const Node *node = g_array_index(walk->queue, Wake, walk->scanned).node;

        walk->current = (Wake){node, node->span.start};
        note_live(walk, node);
        mark_local_names(walk, node);
        scan(walk, node, node);
    }
    walk->current = (Wake){0};
}

static void start(Walk *walk, const Syntax *syntax, GHashTable *roots)
{
    guint count = syntax->nodes->len;

    *walk = (Walk){syntax, roots, scopes_new(syntax),
                   .name_limit = g_quark_from_static_string("new") + 1};
    for (guint i = 0; i < syntax->source->count; i++)
        walk->name_limit = MAX(walk->name_limit, syntax->tokens[i].name + 1);
    walk->names = g_new0(Name, walk->name_limit);
    walk->pairs = g_hash_table_new(NULL, NULL);

    walk->has_class = g_new0(guint8, walk->scopes->all->len);
    walk->awaiting_class = g_new0(GSList *, walk->scopes->all->len);
    walk->is_live = g_new0(guint8, count);
    walk->is_later = g_new0(guint8, count);
    walk->queue = g_array_new(FALSE, FALSE, sizeof(Wake));
    walk->scratch = g_array_new(FALSE, FALSE, sizeof(guint));
    walk->reach = g_new(Reach, 1);
    *walk->reach = (Reach){g_new0(guint8, count), g_new0(guint, syntax->source->count + 1)};
    for (guint i = 0; i < count; i++) {
        const Node *node = syntax_node(syntax, i);

        if (i > 0 && node_is_overload(syntax, node))
            walk->is_later[i] =
                !g_hash_table_add(walk->pairs, pair(PAIR_DECLARED_IN, scope_of(walk, node)->number,
                                                    syntax->tokens[node->name].name));
        if ((node->kind == NODE_CLASS || node->kind == NODE_ENUM) && node->name != SYNTAX_NONE &&
            node_is_unit(node) && !node_class(node))
            walk->names[syntax->tokens[node->name].name].flags |= NAME_OF_CLASS;
    }
    walk->names[0].flags = 0;
}

static void run_from_roots(Walk *walk)
{
    for (guint i = 0; i < walk->syntax->nodes->len; i++) {
        const Node *node = syntax_node(walk->syntax, i);

        if (node_is_unit(node) && !node_class(node))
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
    for (guint i = 0; i < walk->scopes->all->len; i++)
        g_slist_free(walk->awaiting_class[i]);
    scopes_free(walk->scopes);
    g_hash_table_unref(walk->pairs);

    g_free(walk->has_class);
    g_free(walk->awaiting_class);
    g_free(walk->names);
    g_free(walk->is_live);
    g_free(walk->is_later);
    g_array_unref(walk->queue);
    g_array_unref(walk->scratch);
    return walk->reach;
}

static Reach *find_dead(Walk *walk)
{
    const Syntax *syntax = walk->syntax;

    run_from_roots(walk);
    for (guint i = 0; i < syntax->nodes->len; i++)
        if (node_is_unit(syntax_node(syntax, i)))
            walk->reach->is_dead[i] = !walk->is_live[i];
    find_empty_namespaces(syntax, walk->reach->is_dead);
    return finish(walk);
}

Reach *reach_from(const Syntax *syntax, GHashTable *roots)
{
    Walk walk;

    start(&walk, syntax, roots);
    find_unused_locals(syntax, roots, walk.reach->is_dead);
    return find_dead(&walk);
}

Reach *reach_from_only(const Syntax *syntax, GHashTable *roots, bool keeps_assertions)
{
    Walk walk;

    start(&walk, syntax, roots);
    walk.ignores_entries = true;
    for (guint i = 0; !keeps_assertions && i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        walk.reach->is_dead[i] = node->kind == NODE_ASSERTION && !node_is_controlled(node) &&
                                 !source_has_flag(syntax->source, node->span, TOKEN_SUSPECT);
    }
    return find_dead(&walk);
}

/* Roots what is still dead, last first: users come after what they use, so few roots are needed. */
static void root_the_rest(Walk *walk, guint zones, bool members)
{
    const Syntax *syntax = walk->syntax;

    for (guint i = syntax->nodes->len; i > 0; i--) {
        const Node *node = syntax_node(syntax, i - 1);

        if (walk->is_live[node->index] || !node_is_unit(node) ||
            (node_class(node) != NULL) != members ||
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
