/* Where the place is known, the guesses build a small program around it. Where it is not, two
 * halvings find it: of the roots that the code is reached from, and of the function bodies. */
#include "reduction/narrow.h"

#include "reducer/cuda/roots.h"
#include "reducer/cuda/stubs.h"
#include "sys/parallel.h"

#define ROUND_LIMIT 4
/* So many times the failure may need roots in both halves. Past that it is about the source's size,
 * or about code that no root leads to, and halving would try each root in turn. */
#define SPLIT_LIMIT 3
/* The share of the tokens that is worth a compile. */
#define LEAST_SHED 0.1

typedef struct {
    Route *route;
    Source *best;
} Narrowing;

static bool goes_on(const Narrowing *narrowing)
{
    return source_size(narrowing->best) > LARGE_TOKENS &&
           !context_must_stop(narrowing->route->context);
}

static void take(Narrowing *narrowing, const Source *smaller, const char *step)
{
    g_debug("%s: %u tokens after %.2f s", step, source_size(smaller),
            context_seconds(narrowing->route->context));
    source_unref(narrowing->best);
    narrowing->best = source_ref(smaller);
    route_accept(narrowing->route, smaller);
}

/* Two candidates side by side. Once one answer makes the other needless, that is cancelled. */
typedef struct Pair Pair;
struct Pair {
    Route *route;
    Source *(*make)(const Pair *pair, guint index); /* NULL: not worth a compile */
    const void *data;
    bool is_nested;     /* the first removes all that the second does, and more */
    bool prefers_first; /* its answer counts even when the second fails */
    Source *candidates[2];
    bool fails[2];
    gint cancel[2];
};

static void judge_one(guint index, void *data)
{
    Pair *pair = data;

    if (g_atomic_int_get(&pair->cancel[index]))
        return;
    pair->candidates[index] = pair->make(pair, index);
    if (!pair->candidates[index])
        return;

    Verdict verdict = route_judge(pair->route, pair->candidates[index], &pair->cancel[index]);
    pair->fails[index] = verdict == VERDICT_SAME;
    if (index == 0 ? pair->fails[0] : !pair->prefers_first && pair->fails[1] != pair->is_nested)
        g_atomic_int_set(&pair->cancel[1 - index], 1);
}

/* Takes the first that fails, and returns its index; or `count` when none does. */
static guint judge_pair(Narrowing *narrowing, Pair *pair, guint count, const char *step)
{
    guint winner = 0;

    parallel_for(count, narrowing->route->context->options->jobs, judge_one, pair);
    while (winner < count && !pair->fails[winner])
        winner++;
    if (winner < count)
        take(narrowing, pair->candidates[winner], step);
    for (guint i = 0; i < count; i++)
        g_clear_pointer(&pair->candidates[i], source_unref);
    return winner;
}

typedef struct {
    Subject subject;
    guint what[2];
} Shedding;

static Source *without_shed(const Pair *pair, guint index)
{
    const Shedding *shedding = pair->data;
    const Source *base = shedding->subject.source;
    g_autoptr(Source) candidate =
        shedding->what[index] ? stubs_shed(&shedding->subject, shedding->what[index]) : NULL;

    return candidate && candidate->count < (1 - LEAST_SHED) * base->count
               ? g_steal_pointer(&candidate)
               : NULL;
}

/* Names keep alive much that is never used, and a failure seldom needs a system library's code. */
static void shed(Narrowing *narrowing)
{
    if (!goes_on(narrowing))
        return;

    g_autoptr(Source) base = source_ref(narrowing->best);
    const Facts *facts = search_memory_facts(narrowing->route->memory);
    CudaTree *tree = cuda_tree_new(base);
    Subject subject = {base, tree, facts, 1 << ZONE_USER, route_code_matters(narrowing->route)};
    const guint unused[] = {SHED_UNUSED | SHED_DOUBTFUL, SHED_UNUSED, 0};

    for (guint i = facts_are_empty(facts) ? 2 : 0; i < G_N_ELEMENTS(unused); i++) {
        Shedding shedding = {subject, {unused[i] | SHED_SYSTEM_CODE, unused[i]}};
        Pair pair = {narrowing->route, without_shed, &shedding, .is_nested = true};

        if (judge_pair(narrowing, &pair, 2, "shed") < 2)
            break;
    }
    cuda_tree_free(tree);
}

static void describe(Narrowing *narrowing)
{
    Route *route = narrowing->route;
    Facts *facts = goes_on(narrowing)
                       ? front_end_describe(route->context->front_end, narrowing->best, NULL)
                       : NULL;

    if (facts)
        search_memory_take_facts(route->memory, narrowing->best, facts);
}

typedef struct {
    GArray *anchors;  /* of each root, in order */
    GHashTable *kept; /* those that the best source still starts from */
    guint splits;
    /* Of the pair at work. */
    const Syntax *syntax;
    Span dropped[2];
} Roots;

static Source *without_part(const Pair *pair, guint index)
{
    const Roots *roots = pair->data;
    Span dropped = roots->dropped[index];
    g_autoptr(GHashTable) going = g_hash_table_new(NULL, NULL);
    g_autoptr(GPtrArray) all = roots_within(roots->syntax, ROOTS_ALL), kept = g_ptr_array_new();

    for (guint i = dropped.start; i < dropped.end; i++)
        g_hash_table_add(going, g_array_index(roots->anchors, void *, i));
    for (guint i = 0; i < all->len; i++) {
        void *anchor = node_anchor(roots->syntax, all->pdata[i]);

        if (g_hash_table_contains(roots->kept, anchor) && !g_hash_table_contains(going, anchor))
            g_ptr_array_add(kept, all->pdata[i]);
    }
    return roots_closure(roots->syntax, kept, true);
}

/* Returns the index of the part that could go, or `count`. */
static guint drop_either(Narrowing *narrowing, Roots *roots, guint count)
{
    g_autoptr(Source) base = source_ref(narrowing->best);
    g_autoptr(Syntax) syntax = syntax_parse(base);
    Pair pair = {narrowing->route, without_part, roots};

    roots->syntax = syntax;

    guint winner = judge_pair(narrowing, &pair, count, "roots");
    for (guint i = 0; winner < count && i < span_length(roots->dropped[winner]); i++)
        g_hash_table_remove(
            roots->kept, g_array_index(roots->anchors, void *, roots->dropped[winner].start + i));
    roots->syntax = NULL;
    return winner;
}

/* The failure needs a root in `part`. */
static void halve_part(Narrowing *narrowing, Roots *roots, Span part)
{
    while (span_length(part) > 1 && roots->splits <= SPLIT_LIMIT && goes_on(narrowing)) {
        guint middle = part.start + span_length(part) / 2;
        Span halves[] = {{part.start, middle}, {middle, part.end}};

        memcpy(roots->dropped, halves, sizeof halves);

        guint dropped = drop_either(narrowing, roots, 2);
        if (dropped == 2) {
            roots->splits++;
            halve_part(narrowing, roots, halves[1]);
        }
        part = halves[dropped == 0];
    }
}

/* What holds a suspect is a root too, and stays. `tries_none`: it may be enough by itself. */
static void halve_roots(Narrowing *narrowing, bool tries_none)
{
    if (!goes_on(narrowing))
        return;

    g_autoptr(Source) base = source_ref(narrowing->best);
    g_autoptr(Syntax) syntax = syntax_parse(base);
    g_autoptr(GPtrArray) all = roots_of_everything(syntax);
    g_autoptr(GPtrArray) suspects = roots_within(syntax, ROOTS_SUSPECT);
    g_autoptr(GArray) anchors = g_array_new(FALSE, FALSE, sizeof(void *));
    g_autoptr(GHashTable) kept = g_hash_table_new(NULL, NULL);
    Roots roots = {anchors, kept};

    for (guint i = 0; i < suspects->len; i++)
        g_hash_table_add(kept, node_anchor(syntax, suspects->pdata[i]));
    for (guint i = 0; i < all->len; i++) {
        void *anchor = node_anchor(syntax, all->pdata[i]);

        if (g_hash_table_add(kept, anchor))
            g_array_append_val(anchors, anchor);
    }
    roots.dropped[0] = (Span){0, anchors->len};
    if (!tries_none || anchors->len == 0 || drop_either(narrowing, &roots, 1) != 0)
        halve_part(narrowing, &roots, (Span){0, anchors->len});
}

typedef struct {
    const Syntax *syntax;
    const GPtrArray *units, *suspects;
    Span parts[2];
} Declarations;

static Source *only_part(const Pair *pair, guint index)
{
    const Declarations *declarations = pair->data;
    g_autoptr(GPtrArray) roots = g_ptr_array_new();

    for (guint i = 0; i < declarations->suspects->len; i++)
        g_ptr_array_add(roots, declarations->suspects->pdata[i]);
    for (guint i = declarations->parts[index].start; i < declarations->parts[index].end; i++)
        g_ptr_array_add(roots, declarations->units->pdata[i]);
    return roots_closure(declarations->syntax, roots, true);
}

/* A front end can fail on a declaration that merely stands there, and the roots then only keep it
 * alive. One compile tells, and if so this finds the first declaration that fails by itself. */
static void halve_declarations(Narrowing *narrowing)
{
    if (!goes_on(narrowing) || route_code_matters(narrowing->route))
        return;

    g_autoptr(Source) base = source_ref(narrowing->best);
    g_autoptr(Syntax) syntax = syntax_parse(base);
    g_autoptr(GPtrArray) units = roots_reached_from_others(syntax);
    g_autoptr(GPtrArray) suspects = roots_within(syntax, ROOTS_SUSPECT);
    Span open = {0, units->len};
    Declarations declarations = {syntax, units, suspects, {open}};
    Pair probe = {narrowing->route, only_part, &declarations};

    if (judge_pair(narrowing, &probe, 1, "without roots") != 0)
        return;
    for (guint winner = 0; goes_on(narrowing) && span_length(open) > (winner < 2);) {
        guint third = (span_length(open) + 2) / 3,
              second_end = MIN(open.start + 2 * third, open.end);
        Pair pair = {narrowing->route, only_part, &declarations, .prefers_first = true};

        declarations.parts[0] = (Span){open.start, open.start + third};
        declarations.parts[1] = (Span){open.start + third, second_end};
        winner = judge_pair(narrowing, &pair, 2, "declarations");
        open = winner < 2 ? declarations.parts[winner] : (Span){second_end, open.end};
    }
}

typedef struct {
    CudaTree *tree;
    GPtrArray *functions; /* of Node: those of which it is not known whether their bodies can go */
    guint counts[2];      /* how many of them each candidate stubs */
} Bodies;

static Source *with_stubs(const Pair *pair, guint index)
{
    const Bodies *bodies = pair->data;

    return stubs_apply(bodies->tree, bodies->functions, bodies->counts[index]);
}

static GPtrArray *functions_among(const Syntax *syntax, const Facts *facts, GHashTable *undecided)
{
    GPtrArray *functions = stubs_candidates(syntax, facts);
    guint kept = 0;

    for (guint i = 0; i < functions->len; i++) {
        const Node *function = functions->pdata[i];

        if (undecided ? g_hash_table_contains(undecided, node_anchor(syntax, function))
                      : !source_has_flag(syntax->source, function->body, TOKEN_SUSPECT) &&
                            !(syntax->tokens[function->name].id & TOKEN_ID_MADE))
            functions->pdata[kept++] = (void *)function;
    }
    g_ptr_array_set_size(functions, (int)kept);
    return functions;
}

/* One step of the search for the first body that cannot go. Returns the anchors of those among
 * which it now lies. `*is_there` is set once a candidate has lost the failure. */
static GHashTable *halve_bodies_once(Narrowing *narrowing, const Facts *facts,
                                     GHashTable *undecided, bool *is_there)
{
    g_autoptr(Source) base = source_ref(narrowing->best);
    CudaTree *tree = cuda_tree_new(base);
    g_autoptr(GPtrArray) functions = functions_among(tree->syntax, facts, undecided);
    guint length = functions->len;
    guint probes = MIN(narrowing->route->context->options->jobs, length > 2 ? 2 : 1);
    Bodies bodies = {tree, functions, {MAX(probes * length / (probes + 1), 1), length / 3}};
    Pair pair = {narrowing->route, with_stubs, &bodies, .is_nested = true};
    GHashTable *rest = g_hash_table_new(NULL, NULL);
    guint winner = length ? judge_pair(narrowing, &pair, probes, "bodies") : 0;
    Span open = {winner < probes ? bodies.counts[winner] : 0,
                 winner > 0 ? bodies.counts[winner - 1] : length};

    *is_there |= winner > 0;
    for (guint i = open.start; i < open.end; i++)
        g_hash_table_add(rest, node_anchor(tree->syntax, functions->pdata[i]));
    cuda_tree_free(tree);
    return rest;
}

/* Returns the anchor of the innermost function whose body the failure needs, or NULL. */
static void *halve_bodies(Narrowing *narrowing)
{
    g_autoptr(Facts) facts = facts_ref(search_memory_facts(narrowing->route->memory));
    g_autoptr(GHashTable) undecided = NULL;
    bool is_there = false;

    while (goes_on(narrowing) && (!undecided || g_hash_table_size(undecided) > is_there)) {
        g_autoptr(GHashTable) before = g_steal_pointer(&undecided);

        undecided = halve_bodies_once(narrowing, facts, before, &is_there);
    }

    g_autoptr(GList) left = undecided ? g_hash_table_get_keys(undecided) : NULL;
    return left && !left->next ? left->data : NULL;
}

static void mark_function(Narrowing *narrowing, void *anchor, GHashTable *marked)
{
    g_autoptr(Source) base = narrowing->best;
    g_autoptr(Syntax) syntax = syntax_parse(base);
    Token *tokens = (narrowing->best = source_copy(base))->tokens;

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (node->kind != NODE_FUNCTION || node_anchor(syntax, node) != anchor)
            continue;
        g_debug("the body of %s is needed", tokens[node->name].text);
        for (guint j = node->span.start; j < node->span.end; j++) {
            tokens[j].flags |= TOKEN_SUSPECT | TOKEN_GUILTY;
            g_hash_table_add(marked, token_origin(&tokens[j]));
        }
    }
}

/* A whole function says too little to hold the search back from its statements. */
static void unmark(Narrowing *narrowing, GHashTable *marked)
{
    g_autoptr(Source) base = narrowing->best;

    narrowing->best = source_copy(base);
    for (Token *token = narrowing->best->tokens; token->kind != TOKEN_END; token++)
        if (g_hash_table_contains(marked, token_origin(token)))
            token->flags &= ~(TOKEN_SUSPECT | TOKEN_GUILTY);
}

/* A call that keeps the library whole comes before the lone statement, since it is also short.cu.
 */
static void guess_small(Narrowing *narrowing)
{
    for (PhaseId phase = PHASE_GUESS_STORAGE; phase <= PHASE_GUESS_ASM && goes_on(narrowing);
         phase++)
        route_advance(narrowing->route, &narrowing->best, phase);
}

Source *narrow(Route *route, const Source *start)
{
    Narrowing narrowing = {route, source_ref(start)};
    g_autoptr(GHashTable) marked = g_hash_table_new(NULL, NULL);

    if (route_code_matters(route) || source_has_flag(start, source_span(start), TOKEN_SUSPECT))
        guess_small(&narrowing);
    shed(&narrowing);
    halve_declarations(&narrowing);
    halve_roots(&narrowing, false);
    g_ptr_array_add(route->context->uncut, source_ref(narrowing.best));
    for (int round = 0; round < ROUND_LIMIT && goes_on(&narrowing); round++) {
        describe(&narrowing);
        shed(&narrowing);

        void *needed = halve_bodies(&narrowing);
        guint size = source_size(narrowing.best);
        if (!needed)
            break;
        mark_function(&narrowing, needed, marked);
        guess_small(&narrowing);
        halve_roots(&narrowing, true);
        if (3 * source_size(narrowing.best) > 2 * size)
            break;
    }
    if (g_hash_table_size(marked) > 0)
        unmark(&narrowing, marked);
    return narrowing.best;
}
