#include "sys/words.h"

#include <string.h>

Words *words_new(void)
{
    return g_ptr_array_new_with_free_func(g_free);
}

Words *words_of(const char *first, ...)
{
    Words *words = words_new();
    va_list rest;

    va_start(rest, first);
    for (const char *word = first; word; word = va_arg(rest, const char *))
        words_add(words, word);
    va_end(rest);
    return words;
}

Words *words_from_strv(char *const *strings)
{
    Words *words = words_new();

    for (; strings && *strings; strings++)
        words_add(words, *strings);
    return words;
}

Words *words_copy(const Words *words)
{
    Words *copy = words_new();

    words_extend(copy, words);
    return copy;
}

void words_add(Words *words, const char *word)
{
    g_ptr_array_add(words, g_strdup(word));
}

void words_addf(Words *words, const char *format, ...)
{
    va_list arguments;

    va_start(arguments, format);
    g_ptr_array_add(words, g_strdup_vprintf(format, arguments));
    va_end(arguments);
}

void words_add_unique(Words *words, const char *word)
{
    if (!words_contain(words, word))
        words_add(words, word);
}

void words_extend(Words *words, const Words *more)
{
    for (guint i = 0; more && i < more->len; i++)
        words_add(words, words_at(more, i));
}

bool words_contain(const Words *words, const char *word)
{
    return g_ptr_array_find_with_equal_func((Words *)words, word, g_str_equal, NULL);
}

char *words_join(const Words *words, const char *separator)
{
    g_autofree char **vector = words_vector(words);

    return g_strjoinv(separator, vector);
}

char *word_quote(const char *word)
{
    static const char plain[] = G_CSET_a_2_z G_CSET_A_2_Z G_CSET_DIGITS "_-+=/.,:@%";

    return *word && !word[strspn(word, plain)] ? g_strdup(word) : g_shell_quote(word);
}

char *words_quote(const Words *words)
{
    g_autoptr(Words) quoted = words_new();

    for (guint i = 0; i < words->len; i++)
        g_ptr_array_add(quoted, word_quote(words_at(words, i)));
    return words_join(quoted, " ");
}

char **words_vector(const Words *words)
{
    char **vector = g_new0(char *, words->len + 1);

    for (guint i = 0; i < words->len; i++)
        vector[i] = words->pdata[i];
    return vector;
}
