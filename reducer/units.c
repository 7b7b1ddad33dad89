#include "reducer/units.h"

static guint16 number_in(GPtrArray *files, const char *path)
{
    guint number = files->len;

    if (!g_ptr_array_find_with_equal_func(files, path, g_str_equal, &number))
        g_ptr_array_add(files, g_strdup(path));
    return MIN(number, G_MAXUINT16);
}

Source *source_join(const GPtrArray *units)
{
    if (units->len == 1)
        return source_ref(units->pdata[0]);

    g_autoptr(GPtrArray) files = g_ptr_array_new_with_free_func(g_free);
    GArray *tokens = g_array_new(FALSE, FALSE, sizeof(Token));

    for (guint i = 0; i < units->len; i++) {
        const Source *unit = units->pdata[i];
        g_autofree guint16 *numbers = g_new(guint16, unit->files->len);
        Token opening = {g_intern_static_string("<unit>"), .id = tokens->len, .line = 1,
                         .kind = TOKEN_FILE};

        for (guint j = 0; j < unit->files->len; j++)
            numbers[j] = number_in(files, unit->files->pdata[j]);
        if (i > 0)
            g_array_append_val(tokens, opening);
        for (guint j = 0; j < unit->count; j++) {
            Token token = unit->tokens[j];

            token.id = tokens->len;
            token.file = numbers[token.file];
            g_array_append_val(tokens, token);
        }
    }
    return source_new(((const Source *)units->pdata[0])->language, tokens, files);
}

guint source_unit_count(const Source *source)
{
    guint count = 1;

    for (guint i = 0; i < source->count; i++)
        count += source->tokens[i].kind == TOKEN_FILE;
    return count;
}

GPtrArray *printed_units(const Printed *printed, const Source *source)
{
    GPtrArray *texts = g_ptr_array_new_with_free_func(g_free);
    guint start = 0;

    for (guint i = 0; i < source->count; i++) {
        guint offset = g_array_index(printed->offsets, guint, i);

        if (source->tokens[i].kind == TOKEN_FILE) {
            g_ptr_array_add(texts, g_strndup(printed->text + start, offset - start));
            start = offset;
        }
    }
    g_ptr_array_add(texts, g_strdup(printed->text + start));
    return texts;
}
