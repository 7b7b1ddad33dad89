#include "reduction/libraries.h"

#include "reducer/cuda/preprocessed.h"
#include "reducer/print.h"
#include "reduction/invocations.h"
#include "sys/files.h"
#include "sys/text.h"

struct Libraries {
    Invocation *invocation;
    Words *lines;
    GArray *ends; /* of guint32: for each line, the id after the last token that it brought */
};

/* As the user wrote it; by its path when a macro or the command line named it. */
static char *include_line(const Source *source, const Inclusion *inclusion, const Program *snapshot)
{
    const char *directory = snapshot->invocation->directory;
    g_autofree char *user = path_absolute(source->files->pdata[inclusion->file], directory);
    g_autofree char *header = path_absolute(source->files->pdata[inclusion->header], directory);
    g_autofree char *text = inclusion->line ? program_read(snapshot, user) : NULL;
    g_auto(GStrv) lines = text ? g_strsplit(text, "\n", (int)inclusion->line + 1) : NULL;
    g_autofree char *name =
        lines && g_strv_length(lines) >= inclusion->line
            ? text_capture(lines[inclusion->line - 1], "include\\s*(<.*?>|\".*?\")")
            : NULL;
    return name ? g_strconcat("#include ", name, NULL) : g_strdup_printf("#include \"%s\"", header);
}

Libraries *libraries_new(const Context *context, const Invocation *plain, const Source *whole,
                         const GArray *inclusions)
{
    Libraries *libraries = g_new(Libraries, 1);

    *libraries = (Libraries){invocation_for_library(context, plain), words_new(),
                             g_array_new(FALSE, FALSE, sizeof(guint32))};
    for (guint i = 0; i < inclusions->len; i++) {
        const Inclusion *inclusion = &g_array_index(inclusions, Inclusion, i);

        g_ptr_array_add(libraries->lines,
                        include_line(whole, inclusion, context->result->snapshot));
        g_array_append_val(libraries->ends, inclusion->end);
    }
    return libraries;
}

void libraries_free(Libraries *libraries)
{
    invocation_free(libraries->invocation);
    g_ptr_array_unref(libraries->lines);
    g_array_unref(libraries->ends);
    g_free(libraries);
}

Reproducer *libraries_reproducer(const Libraries *libraries, const char *name, const Source *source,
                                 bool all)
{
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));
    g_autofree bool *is_used = g_new0(bool, libraries->lines->len + 1);
    g_autoptr(Words) lines = words_new();
    guint include = 0;

    for (const Token *token = source->tokens; token->kind != TOKEN_END; token++) {
        if (token->zone == ZONE_USER)
            g_array_append_vals(tokens, token, 1);
        if (token->zone != ZONE_LIBRARY || token->id & TOKEN_ID_MADE)
            continue;
        while (include < libraries->ends->len &&
               g_array_index(libraries->ends, guint32, include) <= token->id)
            include++;
        is_used[include] = true;
    }
    for (guint i = 0; i < libraries->lines->len; i++)
        if (all || is_used[i])
            words_add_unique(lines, words_at(libraries->lines, i));

    g_autoptr(Source) users = source_new(LANGUAGE_CUDA, tokens, source->files);
    g_ptr_array_add(lines, source_text(users));

    g_autofree char *code = words_join(lines, "\n");
    return reproducer_new(name, code, libraries->invocation);
}
