#include "reduction/way.h"

#include "cuda/diagnostic.h"
#include "reducer/cuda/needs.h"
#include "reduction/places.h"
#include "sys/text.h"

/* gcc tells before a diagnostic what led there; clang and nvcc's front end tell after it. */
#define GCC_STEP "\\A(\\S.*?:\\d+):(?:\\d+:)? +(?:recursively )?(?:required |in 'constexpr' exp)"
#define CLANG_STEP "\\A(\\S.*?:\\d+):\\d+: note: (?:in instantiation of|while substituting)"
#define EDG_STEP "\\A\\s+(?:detected during )?(?:instantiation|implicit|processing).* at line (.*)"
/* Longer lines overflow the stack of PCRE, and only their two ends are of use. */
#define KEPT_BYTES 600

static char *both_ends(const char *line)
{
    gsize length = strlen(line);

    return length <= 2 * (gsize)KEPT_BYTES
               ? g_strdup(line)
               : g_strdup_printf("%.*s%s", KEPT_BYTES, line, line + length - KEPT_BYTES);
}

/* Returns whether the line is one of `pattern`, whose group is FILE:LINE. */
static bool add_step(GPtrArray *way, const Context *context, const char *line, const char *pattern)
{
    g_autofree char *ends = both_ends(line);
    g_autofree char *position = text_capture(ends, pattern);
    char *colon = position ? strrchr(position, ':') : NULL;

    if (colon) {
        *colon = '\0';
        if (way)
            places_add(way, context, position, g_ascii_strtoull(colon + 1, NULL, 10));
    }
    return colon != NULL;
}

/* "12 of x.h", or "12" alone in the file of the diagnostic. */
static void add_edg_step(GPtrArray *way, const Context *context, const char *line)
{
    g_autofree char *ends = both_ends(line);
    g_autofree char *position = text_capture(ends, EDG_STEP);
    char *rest;
    guint number = position ? g_ascii_strtoull(position, &rest, 10) : 0;

    if (number)
        places_add(way, context,
                   g_str_has_prefix(rest, " of ") ? g_strchomp(rest + strlen(" of "))
                                                  : context_outcome(context)->file,
                   number);
}

static bool is_the_failures(const char *line, const Outcome *failure)
{
    g_autoptr(Diagnostic) diagnostic =
        g_str_has_prefix(line, failure->file) ? diagnostic_parse(line) : NULL;

    return diagnostic && diagnostic->file && diagnostic->line == failure->line &&
           (diagnostic->severity != SEVERITY_NOTE || failure->errors->len == 0);
}

GPtrArray *way_of_diagnostic(const Context *context)
{
    const Outcome *failure = context_outcome(context);
    g_auto(GStrv) lines = g_strsplit(failure->file ? failure->log : "", "\n", -1);
    GPtrArray *way = places_new();
    guint at = 0;

    if (failure->file)
        places_add(way, context, failure->file, failure->line);
    while (lines[at] && !is_the_failures(lines[at], failure))
        at++;
    if (!lines[at])
        return way;

    guint first = at;
    while (first > 0 && add_step(NULL, context, lines[first - 1], GCC_STEP))
        first--;
    for (guint i = first; i < at; i++)
        add_step(way, context, lines[i], GCC_STEP);
    for (guint i = at + 1;
         lines[i] && (lines[i][0] == ' ' || add_step(way, context, lines[i], CLANG_STEP)); i++)
        add_edg_step(way, context, lines[i]);
    return way;
}

static const Node *function_at(const Syntax *syntax, guint index)
{
    const Node *node = syntax_node_at(syntax, index);

    while (node->parent && !(node->kind == NODE_FUNCTION && node_is_unit(node)))
        node = node->parent;
    return node->parent && node->name != SYNTAX_NONE ? node : NULL;
}

/* From the id of a function's name to a GArray of guint: the opening brackets of its calls. */
static GHashTable *index_calls(const Syntax *syntax, const Facts *facts)
{
    GHashTable *calls = g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_array_unref);

    for (guint i = 0; i < syntax->source->count; i++) {
        const char *callee;

        for (guint which = 0;
             syntax->partners[i] < i &&
             (callee = facts_get(facts, FACT_CALLEE, syntax->source, (Span){i, i + 1}, which));
             which++) {
            void *id = GUINT_TO_POINTER(g_ascii_strtoull(callee, NULL, 10));

            if (!g_hash_table_contains(calls, id))
                g_hash_table_insert(calls, id, g_array_new(FALSE, FALSE, sizeof(guint)));
            g_array_append_val(g_hash_table_lookup(calls, id), syntax->partners[i]);
        }
    }
    return calls;
}

typedef struct {
    guint token;
    guint callee; /* the index of the Call that lies in the function which this one calls */
} Call;

static void add_calls(GPtrArray *way, const Context *context, const Source *source,
                      const GArray *queue, guint index)
{
    const Call *call = &g_array_index(queue, Call, index);

    if (index > 0) {
        add_calls(way, context, source, queue, call->callee);
        places_add_token(way, context, source, &source->tokens[call->token]);
    }
}

static bool is_in_input(const Context *context, const Source *source, guint index)
{
    g_autoptr(GPtrArray) place = places_new();

    places_add_token(place, context, source, &source->tokens[index]);
    return place_is_in_input(place->pdata[0], context);
}

/* The shortest chain of calls, found breadth first. Returns whether there is one. */
static bool complete_by_calls(GPtrArray *way, const Context *context, const Source *source)
{
    g_autoptr(GArray) start = place_tokens(way->pdata[way->len - 1], context, source);

    if (start->len == 0 || !context->facts)
        return false;

    g_autoptr(Syntax) syntax = syntax_parse(source);
    g_autoptr(GHashTable) calls = index_calls(syntax, context->facts);
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    g_autoptr(GArray) queue = g_array_new(FALSE, FALSE, sizeof(Call));
    g_array_append_val(queue, ((Call){g_array_index(start, guint, start->len - 1)}));
    for (guint i = 0; i < queue->len; i++) {
        guint token = g_array_index(queue, Call, i).token;
        const Node *function = function_at(syntax, token);

        if (i > 0 && source->tokens[token].zone == ZONE_USER &&
            is_in_input(context, source, token)) {
            add_calls(way, context, source, queue, i);
            return true;
        }
        if (!function || !g_hash_table_add(seen, (void *)function))
            continue;

        const GArray *sites =
            g_hash_table_lookup(calls, GUINT_TO_POINTER(source->tokens[function->name].id));
        for (guint j = 0; sites && j < sites->len; j++)
            g_array_append_val(queue, ((Call){g_array_index(sites, guint, j), i}));
    }
    return false;
}

void way_complete(GPtrArray *way, const Context *context)
{
    for (guint i = 0; i < way->len; i++)
        if (place_is_in_input(way->pdata[i], context))
            return;
    /* The later the source, the fewer ways it has that the failure does not take. */
    for (guint i = context->uncut->len; i > 0; i--)
        if (complete_by_calls(way, context, context->uncut->pdata[i - 1]))
            return;
    inclusions_of(context->original, ((const Place *)way->pdata[way->len - 1])->path, way);
}
