#include "reduction/inline_headers.h"

#include "reducer/units.h"
#include "sys/files.h"
#include "sys/text.h"

typedef struct {
    Context *context;
    const Words *headers;
    GPtrArray *files;
    GArray *tokens;
    Words *open; /* the files that are being read */
} Inliner;

/* Of a directive that reads one of the headers; or NULL. */
static const Include *include_of(const Inliner *inliner, const Token *token, const char *path)
{
    if (inliner->headers->len == 0 || token->kind != TOKEN_DIRECTIVE ||
        !text_matches(token->text, "\\A#\\s*(include|import)"))
        return NULL;

    const Include *include = includes_at(context_includes(inliner->context), path, token->line);
    if (!include || words_contain(inliner->headers, include->header))
        return include;

    /* What lies beside a header cannot be found from the input's folder. */
    g_autofree char *name = text_capture(token->text, "\"(.*?)\"");
    g_autofree char *folder = g_path_get_dirname(path);
    g_autofree char *beside = name ? path_absolute(name, folder) : NULL;
    return inliner->open->len > 1 && g_strcmp0(beside, include->header) == 0 ? include : NULL;
}

static bool add_file(Inliner *inliner, const char *path, GError **error)
{
    g_autofree char *text = program_read(inliner->context->result->snapshot, path);

    if (!text)
        text = file_read_text(path, error);
    if (!text)
        return false;

    g_autofree char *unix_text = text_replace(text, "\\r(?=\\n)", "");
    g_autoptr(Source) source = source_lex(LANGUAGE_CUDA, unix_text, path);
    guint16 file = inliner->files->len;
    g_ptr_array_add(inliner->files, g_strdup(path));
    words_add(inliner->open, path);
    for (guint i = 0; i < source->count; i++) {
        Token token = source->tokens[i];
        const Include *include = include_of(inliner, &token, path);

        token.file = file;
        token.id = inliner->tokens->len;
        if (!include &&
            !(token.kind == TOKEN_DIRECTIVE && text_matches(token.text, "\\A#\\s*pragma\\s+once")))
            g_array_append_val(inliner->tokens, token);
        else if (include && include->enters && !words_contain(inliner->open, include->header) &&
                 !add_file(inliner, include->header, error))
            return false;
    }
    g_ptr_array_remove_index(inliner->open, inliner->open->len - 1);
    return true;
}

Source *inputs_with_headers(Context *context, const Words *headers, GError **error)
{
    const Reduction *result = context->result;
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)source_unref);
    const Step *failed = context_runs_command(context) ? context->original->failed : NULL;

    for (guint i = 0; i < result->invocation->inputs->len; i++) {
        if (failed && failed->unit >= 0 && (guint)failed->unit != i)
            continue;

        g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(Words) open = words_new();
        Inliner inliner = {context, headers, files, g_array_new(FALSE, FALSE, sizeof(Token)), open};
        bool was_read = add_file(&inliner, words_at(result->snapshot->paths, i), error);

        g_ptr_array_add(units, source_new(LANGUAGE_CUDA, inliner.tokens, files));
        if (!was_read)
            return NULL;
    }
    return source_join(units);
}
