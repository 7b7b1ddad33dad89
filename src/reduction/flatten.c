#include "reduction/flatten.h"

#include "reducer/units.h"
#include "sys/files.h"
#include "sys/text.h"

#define INCLUDE_DEPTH_LIMIT 200

typedef struct {
    const Words *headers;
    GPtrArray *files;
    GArray *tokens;
    GHashTable *done;       /* the headers that guard against a second inclusion */
    bool leaves_neighbours; /* the command names the folder of the input */
} Flattener;

/* The one of the headers that the directive includes, or NULL. */
static char *included_file(const Flattener *flattener, const Token *directive, const char *from,
                           bool is_input)
{
    g_autofree char *name = text_capture(directive->text, "\\A#\\s*include\\s*[<\"](.*?)[>\"]");
    g_autofree char *folder = g_path_get_dirname(from);
    g_autofree char *beside = name ? path_absolute(name, folder) : NULL;
    g_autofree char *tail = name ? path_absolute(name, "/") : NULL;

    /* The preprocessor may have failed before it got there. */
    if (beside && strchr(directive->text, '"') && g_file_test(beside, G_FILE_TEST_IS_REGULAR))
        return flattener->leaves_neighbours && !words_contain(flattener->headers, beside) &&
                       is_input
                   ? NULL
                   : g_steal_pointer(&beside);
    for (guint i = 0; tail && i < flattener->headers->len; i++)
        if (g_str_has_suffix(words_at(flattener->headers, i), tail))
            return g_strdup(words_at(flattener->headers, i));
    return NULL;
}

static bool add_file(Flattener *flattener, const char *path, guint depth, GError **error)
{
    g_autofree char *text = file_read_text(path, error);

    if (!text)
        return false;
    if (depth > INCLUDE_DEPTH_LIMIT)
        return error_set(error, ERROR_INPUT, "%s is included over %d levels deep", path,
                         INCLUDE_DEPTH_LIMIT);

    g_autofree char *unix_text = text_replace(text, "\\r(?=\\n)", "");
    g_autoptr(Source) source = source_lex(LANGUAGE_CUDA, unix_text, path);
    guint16 file = flattener->files->len;
    g_ptr_array_add(flattener->files, g_strdup(path));
    if (text_matches(source->tokens[0].text, "\\A#\\s*(ifndef|if\\s*!\\s*defined|pragma\\s+once)"))
        g_hash_table_add(flattener->done, flattener->files->pdata[file]);
    for (guint i = 0; i < source->count; i++) {
        Token token = source->tokens[i];
        bool is_directive = token.kind == TOKEN_DIRECTIVE;
        g_autofree char *header =
            is_directive ? included_file(flattener, &token, path, depth == 0) : NULL;

        token.file = file;
        token.id = flattener->tokens->len;
        if (is_directive && text_matches(token.text, "\\A#\\s*pragma\\s+once"))
            g_hash_table_add(flattener->done, flattener->files->pdata[file]);
        else if (!header)
            g_array_append_val(flattener->tokens, token);
        else if (!g_hash_table_contains(flattener->done, header) &&
                 !add_file(flattener, header, depth + 1, error))
            return false;
    }
    return true;
}

Source *flatten_inputs(const Context *context, const Words *headers, GError **error)
{
    const Reduction *result = context->result;
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func((GDestroyNotify)source_unref);
    const Step *failed = context->options->test_script ? NULL : context->original->failed;

    for (guint i = 0; i < result->invocation->inputs->len; i++) {
        if (failed && failed->unit >= 0 && (guint)failed->unit != i)
            continue;

        g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
        g_autoptr(GHashTable) done = g_hash_table_new(g_str_hash, g_str_equal);
        Flattener flattener = {headers, files, g_array_new(FALSE, FALSE, sizeof(Token)), done,
                               context->headers_are_bulk};
        bool was_read = add_file(&flattener, words_at(result->user_files, i), 0, error);

        g_ptr_array_add(units, source_new(LANGUAGE_CUDA, flattener.tokens, files));
        if (!was_read)
            return NULL;
    }
    return source_join(units);
}
