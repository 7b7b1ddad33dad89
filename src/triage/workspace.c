#include "triage/workspace.h"

#include "sys/files.h"
#include "sys/text.h"

static UserFile *user_file_new(const char *path, Language language, GError **error)
{
    char *text = file_read_source(path, error);
    if (!text)
        return NULL;

    UserFile *file = g_new0(UserFile, 1);
    file->path = g_strdup(path);
    file->text = text;
    file->source = source_lex(language, text, path);
    file->syntax = language == LANGUAGE_CUDA ? syntax_parse(file->source) : NULL;
    return file;
}

static void user_file_free(void *data)
{
    UserFile *file = data;

    g_clear_pointer(&file->syntax, syntax_free);
    source_unref(file->source);
    g_free(file->text);
    g_free(file->path);
    g_free(file);
}

bool workspace_has_file_within(const Workspace *workspace, const char *path)
{
    for (guint i = 0; i < workspace->files->len; i++)
        if (path_is_within(workspace_file(workspace, i)->path, path))
            return true;
    return false;
}

static void widen_root(Workspace *workspace, const char *path)
{
    while (!path_is_within(path, workspace->root)) {
        g_autofree char *narrower = workspace->root;

        workspace->root = g_path_get_dirname(narrower);
    }
}

static void find_root(Workspace *workspace)
{
    const Invocation *invocation = workspace->reduction->invocation;

    workspace->root = g_strdup(invocation->directory);
    for (guint i = 0; i < workspace->files->len; i++)
        widen_root(workspace, workspace_file(workspace, i)->path);
    for (guint i = 0; i < invocation->flags->len; i++) {
        const Flag *flag = invocation->flags->pdata[i];
        g_autoptr(Words) items = flag_names_headers(flag) ? flag_items(flag) : NULL;

        for (guint j = 0; items && j < items->len; j++) {
            g_autofree char *path = path_absolute(words_at(items, j), invocation->directory);

            if (workspace_has_file_within(workspace, path))
                widen_root(workspace, path);
        }
    }
}

char *directive_macro_name(const Token *token)
{
    return token->kind == TOKEN_DIRECTIVE ? text_capture(token->text, "\\A#\\s*define\\s+(\\w+)")
                                          : NULL;
}

Workspace *workspace_new(const Reduction *reduction, const TriageOptions *options, GError **error)
{
    g_autoptr(Workspace) workspace = g_new0(Workspace, 1);

    workspace->reduction = reduction;
    workspace->options = options;
    workspace->files = g_ptr_array_new_with_free_func(user_file_free);
    for (guint i = 0; i < reduction->user_files->len; i++) {
        const char *path = words_at(reduction->user_files, i);
        bool is_ptx = reduction->invocation->tool == TOOL_PTXAS || g_str_has_suffix(path, ".ptx");
        UserFile *file = user_file_new(path, is_ptx ? LANGUAGE_PTX : LANGUAGE_CUDA, error);

        if (!file)
            return NULL;
        file->index = i;
        g_ptr_array_add(workspace->files, file);
    }
    find_root(workspace);
    for (guint i = 0; i < workspace->files->len; i++) {
        UserFile *file = workspace->files->pdata[i];

        file->name = path_below(file->path, workspace->root);
    }
    return g_steal_pointer(&workspace);
}

void workspace_free(Workspace *workspace)
{
    g_ptr_array_unref(workspace->files);
    g_free(workspace->root);
    g_free(workspace);
}

const UserFile *workspace_find(const Workspace *workspace, const char *path)
{
    for (guint i = 0; i < workspace->files->len; i++)
        if (g_str_equal(workspace_file(workspace, i)->path, path))
            return workspace_file(workspace, i);
    return NULL;
}

Words *workspace_texts(const Workspace *workspace)
{
    Words *texts = words_new();

    for (guint i = 0; i < workspace->files->len; i++)
        words_add(texts, workspace_file(workspace, i)->text);
    return texts;
}

static guint first_token_from_line(const Source *source, guint line)
{
    guint low = 0, high = source->count;

    while (low < high) {
        guint middle = low + (high - low) / 2;

        if (source->tokens[middle].line < line)
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

Span user_file_line(const UserFile *file, guint line)
{
    return (Span){first_token_from_line(file->source, line),
                  first_token_from_line(file->source, line + 1)};
}
