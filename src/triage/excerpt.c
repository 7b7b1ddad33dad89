/* Files are known by their base names, which are the same in every copy. At worst that keeps too
 * much. */
#include "triage/excerpt.h"

#include "reducer/cuda/preprocessed.h"
#include "reducer/cuda/tree.h"
#include "reducer/print.h"
#include "sys/files.h"

typedef struct {
    const Excerpt *excerpt;
    GString *ptx;
    bool finds_roots;
} Job;

static const char *base_name(const char *path)
{
    const char *slash = strrchr(path, '/');

    return slash ? slash + 1 : path;
}

static bool may_be_root(const Node *node)
{
    return node->kind != NODE_ROOT && node->kind != NODE_NAMESPACE && !node_is_local(node);
}

static char *root_key(const Syntax *syntax, const Node *node)
{
    const Token *token = &syntax->tokens[node->name == SYNTAX_NONE ? node->span.start : node->name];

    return g_strconcat(base_name(token_path(syntax->source, token)), ":", token->text, NULL);
}

/* Adds to `origins` each place's token_origin; or with line 0, that of the file as a whole. */
static void add_origin(const Source *source, const char *path, guint line, GHashTable *origins)
{
    for (guint i = 0; i < source->files->len; i++)
        if (g_str_equal(base_name(source->files->pdata[i]), base_name(path)))
            g_hash_table_add(origins, token_origin(&(Token){.file = i, .line = line}));
}

static GHashTable *wanted_origins(const Excerpt *excerpt, const Source *source)
{
    const Reduction *reduction = excerpt->workspace->reduction;
    const GPtrArray *lists[] = {reduction->culprits, reduction->way, reduction->needed};
    const Words *inputs = reduction->invocation->inputs;
    GHashTable *origins = g_hash_table_new(NULL, NULL);

    for (guint i = 0; i < G_N_ELEMENTS(lists); i++) {
        for (guint j = 0; lists[i] && j < lists[i]->len; j++) {
            const Place *place = lists[i]->pdata[j];

            add_origin(source, place->path, place->line, origins);
        }
    }
    for (guint i = 0; excerpt->size == EXCERPT_INPUTS && i < inputs->len; i++)
        add_origin(source, words_at(inputs, i), 0, origins);
    return origins;
}

static void find_roots(const Excerpt *excerpt, const Syntax *syntax)
{
    g_autoptr(GHashTable) origins = wanted_origins(excerpt, syntax->source);

    for (guint i = 0; i < syntax->source->count; i++) {
        const Token *token = &syntax->tokens[i];

        if (!g_hash_table_contains(origins, token_origin(token)) &&
            !g_hash_table_contains(origins, token_origin(&(Token){.file = token->file})))
            continue;
        for (const Node *node = syntax_node_at(syntax, i); node; node = node->parent)
            if (may_be_root(node))
                g_hash_table_add(excerpt->roots, root_key(syntax, node));
    }
}

/* Pruning keeps the user's zone, so the roots become that zone and all else a library. */
static void mark_roots(const Excerpt *excerpt, const Syntax *syntax, Source *source)
{
    for (guint i = 0; i < syntax->nodes->len; i++) {
        const Node *node = syntax_node(syntax, i);
        g_autofree char *key = may_be_root(node) ? root_key(syntax, node) : NULL;

        if (!key || source->tokens[node->span.start].zone == ZONE_PRELUDE)
            continue;

        Zone zone = g_hash_table_contains(excerpt->roots, key) ? ZONE_USER : ZONE_LIBRARY;
        for (guint j = node->span.start; j < node->span.end; j++)
            source->tokens[j].zone = zone;
    }
}

static bool is_never_library(G_GNUC_UNUSED const char *path, G_GNUC_UNUSED const void *data)
{
    return false;
}

/* The code that nvcc writes for the host compiler needs more of the prelude than the source names.
 */
static guint zones_to_cut(const Job *job)
{
    Stage stage = job->excerpt->workspace->failure->stage;

    return 1 << ZONE_LIBRARY | (job->excerpt->size == EXCERPT_NEEDED && stage_has(stage, IN_PASS))
                                   << ZONE_PRELUDE;
}

/* On a full disk the next step fails, and says so. */
static void cut_down(const Job *job, const char *path)
{
    g_autofree char *text = file_read_text(path, NULL);

    if (!text)
        return;

    g_autoptr(GArray) inclusions = g_array_new(false, false, sizeof(Inclusion));
    g_autoptr(Source) source =
        source_from_preprocessed(text, &(HeaderRules){is_never_library}, inclusions);
    g_autoptr(Syntax) syntax = syntax_parse(source);
    if (job->finds_roots)
        find_roots(job->excerpt, syntax);
    mark_roots(job->excerpt, syntax, source);

    g_autoptr(Source) kept = cuda_prune(source, zones_to_cut(job), NULL);
    g_autoptr(Printed) printed = source_print(kept, PRINT_PREPROCESSED);
    g_debug("an excerpt of %u tokens, from %u", kept->count, source->count);
    file_write_scratch(path, printed->text, NULL);
}

static void use_output(const Step *step, void *data)
{
    const Job *job = data;
    g_autofree char *ptx = NULL;

    if (step->stage == STAGE_PREPROCESS && step->output && job->excerpt->size != EXCERPT_WHOLE)
        cut_down(job, step->output);
    if (step->stage == STAGE_CICC && step->output && job->ptx &&
        g_file_get_contents(step->output, &ptx, NULL, NULL))
        g_string_append(job->ptx, ptx);
}

static Outcome *compile_excerpt(const Program *program, const CompileOptions *options, void *job)
{
    CompileOptions cutting = *options;

    cutting.after_step = use_output;
    cutting.data = job;
    return program_compile(program, &cutting);
}

static Verdict judge_job(Job *job, const Program *program, Budget *budget)
{
    Question question = {program, job->excerpt->size == EXCERPT_WHOLE ? NULL : compile_excerpt,
                         .data = job, .ignores_stack = !job->finds_roots, .budget = budget};
    g_autoptr(Outcome) outcome = NULL;
    Verdict verdict = judge_ask(&job->excerpt->workspace->judge, &question, &outcome);

    g_debug("screened in %.1f s: %s", outcome->cpu_seconds, outcome->message);
    return verdict;
}

Verdict excerpt_begin(Excerpt *excerpt, const Invocation *invocation, Budget *budget)
{
    Program program = workspace_program(excerpt->workspace, invocation, NULL);

    excerpt_clear(excerpt);
    excerpt->roots = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    return judge_job(&(Job){excerpt, .finds_roots = true}, &program, budget);
}

Verdict excerpt_judge(const Excerpt *excerpt, const Program *program, Budget *budget)
{
    return judge_job(&(Job){excerpt}, program, budget);
}

char *excerpt_ptx(const Excerpt *excerpt, const Program *program, Budget *budget)
{
    Job job = {excerpt, g_string_new(NULL)};
    CompileOptions options = judge_options(&excerpt->workspace->judge);
    Outcome last = {.stage = STAGE_CICC};

    options.up_to = &last;

    g_autoptr(Outcome) outcome = compile_excerpt(program, &options, &job);
    budget_spend(budget, outcome);
    g_debug("PTX to compare, in %.1f s: %s", outcome->cpu_seconds, outcome->message);
    return g_string_free(
        outcome->kind == OUTCOME_COMPILES ? job.ptx : g_string_truncate(job.ptx, 0), false);
}

void excerpt_clear(Excerpt *excerpt)
{
    g_clear_pointer(&excerpt->roots, g_hash_table_unref);
}
