#include "triage/effects.h"

#include "reducer/source.h"

#define OPCODES_WITH_EFFECTS                                                                       \
    "st atom red sust sured stmatrix cp multimem bar barrier mbarrier wgmma tcgen05"

/* Each text is interned, so these hold pointers to compare. */
typedef struct {
    GHashTable *bodies;  /* from a function's name to a set of the opcodes and names in it */
    GHashTable *foreign; /* the functions that are declared */
    GPtrArray *kernels;  /* their names, in order */
} Module;

/* A thread's own stack and the arguments of its calls are not seen from outside. */
static bool is_private_store(const Token *token)
{
    for (const Token *modifier = token + 1;
         token_is(token, "st") && modifier->kind == TOKEN_KEYWORD; modifier++)
        if (g_str_has_prefix(modifier->text, ".local") ||
            g_str_has_prefix(modifier->text, ".param"))
            return true;
    return false;
}

/* Returns the token after the body that opens at `token`. */
static const Token *read_body(const Token *token, GHashTable *words)
{
    int depth = 0;

    do {
        depth += token_is(token, "{") - token_is(token, "}");
        if (token->kind == TOKEN_NAME && !is_private_store(token))
            g_hash_table_add(words, (char *)token->text);
    } while ((++token)->kind != TOKEN_END && depth > 0);
    return token;
}

/* `token` is .entry or .func. The name is the first one outside the parameters and results. */
static const Token *read_function(Module *module, const Token *token)
{
    bool is_kernel = token_is(token, ".entry");
    const char *name = NULL;

    for (int depth = 0; token->kind != TOKEN_END && !token_in(token, "{ ;"); token++) {
        depth += token_is(token, "(") - token_is(token, ")");
        if (!name && depth == 0 && token->kind == TOKEN_NAME)
            name = token->text;
    }
    if (!token_is(token, "{")) {
        g_hash_table_add(module->foreign, (char *)name);
        return token;
    }

    GHashTable *words = g_hash_table_new(NULL, NULL);
    g_hash_table_insert(module->bodies, (char *)name, words);
    if (is_kernel)
        g_ptr_array_add(module->kernels, (char *)name);
    return read_body(token, words);
}

static Module module_read(const char *text)
{
    g_autoptr(Source) source = source_lex(LANGUAGE_PTX, text, "");
    Module module = {g_hash_table_new_full(NULL, NULL, NULL, (GDestroyNotify)g_hash_table_unref),
                     g_hash_table_new(NULL, NULL), g_ptr_array_new()};

    for (const Token *token = source->tokens; token->kind != TOKEN_END;)
        token = token_in(token, ".entry .func") ? read_function(&module, token) : token + 1;
    return module;
}

static void module_clear(Module *module)
{
    g_hash_table_unref(module->bodies);
    g_hash_table_unref(module->foreign);
    g_ptr_array_unref(module->kernels);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Module, module_clear)

/* Adds `word`, and if it names a function with a body, all that this holds. */
static void add_reached(const Module *module, const char *word, GHashTable *reached)
{
    GHashTable *body = g_hash_table_lookup(module->bodies, word);
    GHashTableIter words;

    if (!g_hash_table_add(reached, (char *)word) || !body)
        return;
    g_hash_table_iter_init(&words, body);
    while (g_hash_table_iter_next(&words, (void **)&word, NULL))
        add_reached(module, word, reached);
}

static bool is_effect(const Module *module, const char *word)
{
    return token_in(&(Token){word}, OPCODES_WITH_EFFECTS) ||
           (g_hash_table_contains(module->foreign, word) &&
            !g_hash_table_contains(module->bodies, word));
}

static bool kernel_keeps_effects(const Module *before, const Module *after, guint index)
{
    g_autoptr(GHashTable) had = g_hash_table_new(NULL, NULL);
    g_autoptr(GHashTable) has = g_hash_table_new(NULL, NULL);
    GHashTableIter words;
    const char *word;

    add_reached(before, before->kernels->pdata[index], had);
    add_reached(after, after->kernels->pdata[index], has);
    g_hash_table_iter_init(&words, had);
    while (g_hash_table_iter_next(&words, (void **)&word, NULL)) {
        if (is_effect(before, word) && !g_hash_table_contains(has, word)) {
            g_debug("with the patch, %s has no %s", (char *)before->kernels->pdata[index], word);
            return false;
        }
    }
    return true;
}

/* Kernels are paired by their order, since an internal one has the file's path in its name. */
bool ptx_keeps_effects(const char *before, const char *after)
{
    g_auto(Module) original = module_read(before);
    g_auto(Module) patched = module_read(after);
    bool keeps = original.kernels->len == patched.kernels->len;

    for (guint i = 0; keeps && i < original.kernels->len; i++)
        keeps = kernel_keeps_effects(&original, &patched, i);
    return keeps;
}
