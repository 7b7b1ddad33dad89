#include "intake/absolute_includes.h"

#include "sys/files.h"
#include "sys/text.h"

#include <stdlib.h>

#define DIRECTIVE                                                                                  \
    "^(?:\\xef\\xbb\\xbf)?[ \\t]*#[ \\t]*(?:include|import|define|if|elif)(?:.*\\\\\\r?\\n)*+.*"
#define QUOTED_PATH "(?<=[\"<])/[^\"<>\\\\\\n]+(?=\\\\*[\">])"

static gboolean append_path(const GMatchInfo *match, GString *result, void *data)
{
    AbsoluteIncludes *includes = data;
    g_autofree char *path = g_match_info_fetch(match, 0);
    g_autofree char *real = realpath(path, NULL);

    /* The preprocessor lists a guarded header by one spelling only, and this may be another. */
    if (real && g_hash_table_contains(includes->copied, real) &&
        mirror_add(includes->mirror, path, NULL)) {
        g_string_append(result, includes->prefix);
        includes->found = true;
    }
    g_string_append(result, path);
    return FALSE;
}

char *absolute_includes_redirect(AbsoluteIncludes *includes, const char *text)
{
    return g_regex_replace_eval(text_pattern(QUOTED_PATH), text, -1, 0, 0, append_path, includes,
                                NULL);
}

static gboolean append_directive(const GMatchInfo *match, GString *result, void *includes)
{
    g_autofree char *directive = g_match_info_fetch(match, 0);
    g_autofree char *redirected = absolute_includes_redirect(includes, directive);

    g_string_append(result, redirected);
    return FALSE;
}

static bool redirect_file(AbsoluteIncludes *includes, const char *real, GError **error)
{
    g_autofree char *copy = g_build_filename(includes->mirror->root, real, NULL);
    g_autofree char *text = file_read_text(copy, NULL);
    g_autofree char *changed = text ? g_regex_replace_eval(text_pattern(DIRECTIVE), text, -1, 0, 0,
                                                           append_directive, includes, NULL)
                                    : NULL;

    return !changed || g_str_equal(changed, text) || file_write(copy, changed, error);
}

bool absolute_includes_redirect_files(AbsoluteIncludes *includes, GError **error)
{
    GHashTableIter files;

    g_hash_table_iter_init(&files, includes->copied);
    for (void *real; g_hash_table_iter_next(&files, &real, NULL);)
        if (!redirect_file(includes, real, error))
            return false;
    return true;
}
