/* A list of strings that owns them: a command line, paths, environment settings. */
#pragma once

#include <glib.h>
#include <stdbool.h>

typedef GPtrArray Words;
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Words, g_ptr_array_unref)

Words *words_new(void);
Words *words_of(const char *first, ...) G_GNUC_NULL_TERMINATED;
Words *words_from_strv(char *const *strings);
Words *words_copy(const Words *words);

/* These copy what they are given. `more` may be NULL. */
void words_add(Words *words, const char *word);
void words_addf(Words *words, const char *format, ...) G_GNUC_PRINTF(2, 3);
void words_add_unique(Words *words, const char *word);
void words_extend(Words *words, const Words *more);

bool words_contain(const Words *words, const char *word);
char *words_join(const Words *words, const char *separator);

/* As a POSIX shell would need them, with quotes only where they are needed. */
char *words_quote(const Words *words);
char *word_quote(const char *word);

/* A NULL-terminated vector that borrows the strings: release it with g_free. */
char **words_vector(const Words *words);

static inline const char *words_at(const Words *words, guint index)
{
    return words->pdata[index];
}
