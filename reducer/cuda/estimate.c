#include "reducer/cuda/estimate.h"

#include <math.h>

#define WEIGHT_PER_TOKEN 5.0
/* An edit that removes this share of the code has the chance that its pass states. */
#define USUAL_SHARE 0.04
#define HOST_CODE_ODDS 8
/* So much of the libraries is charged evenly to the tokens of the user. */
#define UNNAMED_SHARE 0.5

typedef struct {
    double reached; /* each name's share of what was reached through it */
    guint editable;
    guint device; /* tokens of device code, and those that may instantiate some */
} Totals;

static bool is_host_function(const Syntax *syntax, const Node *node)
{
    return node->kind == NODE_FUNCTION && !node_is_local(node) &&
           syntax_find(syntax, node->head, "__device__ __global__ constexpr") == SYNTAX_NONE;
}

static guint8 *find_host_tokens(const CudaTree *tree)
{
    const Syntax *syntax = tree->syntax;
    guint8 *is_host = g_new0(guint8, syntax->source->count + 1);

    for (guint i = 1; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);

        if (is_host_function(syntax, node))
            memset(is_host + node->span.start, true, span_length(node->span));
    }
    for (guint i = 0; i < syntax->source->count; i++) {
        const Token *token = &syntax->tokens[i];
        const GPtrArray *nodes = tree_declarations(tree, is_host[i] ? token->name : 0);
        const Node *named = nodes->len ? nodes->pdata[0] : NULL;
        bool is_users_template = named && !span_is_empty(named->templates) &&
                                 syntax->tokens[named->span.start].zone == ZONE_USER;

        is_host[i] &= !is_users_template && !token_is(token, "__device__");
    }
    return is_host;
}

static double share_of(const CudaTree *tree, GHashTable *reached, GQuark name)
{
    guint size = GPOINTER_TO_UINT(g_hash_table_lookup(reached, GUINT_TO_POINTER(name)));

    return size ? (double)size / (MAX(tree_mentions(tree, name)->len, 2) - 1) : 0;
}

/* Much that keeps a library alive has no name of the library's in it, such as `text.size()`. */
static double share_of_any(const Source *source)
{
    return UNNAMED_SHARE * source_zone_size(source, ZONE_LIBRARY) /
           MAX(source_zone_size(source, ZONE_USER), 1);
}

/* Fills `reached` with what was reached through each name. */
static Totals *add_up(const Subject *subject, GHashTable *reached)
{
    const CudaTree *tree = subject->tree;
    const Source *source = subject->source;
    double any = share_of_any(source);
    g_autofree guint8 *is_host = find_host_tokens(tree);
    Totals *totals = g_new0(Totals, source->count + 1);

    for (guint i = 0; i < source->count; i++)
        if (tree->reach->wakes[i] && source->tokens[i].name)
            g_hash_table_insert(reached, GUINT_TO_POINTER(source->tokens[i].name),
                                GUINT_TO_POINTER(tree->reach->wakes[i]));
    for (guint i = 0; i < source->count; i++) {
        totals[i + 1] =
            (Totals){totals[i].reached + share_of(tree, reached, source->tokens[i].name) +
                         (source->tokens[i].zone == ZONE_USER ? any : 0),
                     totals[i].editable + (subject->zones >> source->tokens[i].zone & 1),
                     totals[i].device + !is_host[i]};
    }
    return totals;
}

void cuda_estimate(const Subject *subject, EditList *edits)
{
    g_autoptr(GHashTable) reached = g_hash_table_new(NULL, NULL);
    g_autofree Totals *totals = add_up(subject, reached);
    double any = share_of_any(subject->source);
    const Totals *all = &totals[subject->source->count];

    for (guint i = 0; i < edits->edits->len; i++) {
        Edit *edit = edits->edits->pdata[i];
        Totals sum = {0};
        bool only_deletes = true;

        for (guint j = 0; j < edit->splices->len; j++) {
            const Splice *splice = edit_splice_at(edit, j);
            const Totals *from = &totals[splice->span.start], *to = &totals[splice->span.end];

            sum.reached += to->reached - from->reached;
            sum.editable += to->editable - from->editable;
            sum.device += to->device - from->device;
            for (guint k = 0; splice->tokens && k < splice->tokens->len; k++)
                sum.reached -=
                    share_of(subject->tree, reached, g_array_index(splice->tokens, Token, k).name) +
                    any;
            only_deletes &= !splice->tokens || splice->tokens->len <= 4;
        }
        edit->orphans += (guint)(WEIGHT_PER_TOKEN * CLAMP(sum.reached, 0, subject->source->count));
        if (edit->moves_code || edit->is_guess)
            continue;
        /* The culprit is somewhere, and a small edit is less likely to hit it. */
        if (only_deletes && sum.editable > 4)
            edit->odds *= CLAMP(sqrt(USUAL_SHARE * all->editable / sum.editable), 0.3, 300);
        if (subject->code_matters && sum.device == 0 && sum.editable > 4)
            edit->odds *= HOST_CODE_ODDS;
    }
}
