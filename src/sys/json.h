/* Jansson, for text that may hold any bytes and files that must never be half written. */
#pragma once

#include "sys/error.h"
#include "sys/words.h"

#include <jansson.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(json_t, json_decref)

/* A string made valid by text_clean; null for NULL. */
json_t *json_text(const char *text);
json_t *json_words(const Words *words);

/* A path need not be UTF-8, so one that is to be read back is escaped. NULL for what is no string.
 */
json_t *json_path(const char *path);
char *json_to_path(const json_t *value);

/* To the millisecond. */
json_t *json_seconds(double seconds);

/* The string at `key`, or NULL. */
const char *json_get_text(const json_t *object, const char *key);

/* The integer at `key`, or 0. */
json_int_t json_get_integer(const json_t *object, const char *key);

/* NULL unless `array` is an array of strings. */
Words *json_to_words(const json_t *array);

/* The value at a path such as "failure.kind", or NULL. */
json_t *json_at(const json_t *object, const char *path);
const char *json_text_at(const json_t *object, const char *path);
guint json_count_at(const json_t *object, const char *path);
double json_number_at(const json_t *object, const char *path);
bool json_text_is(const json_t *object, const char *path, const char *text);

/* Never NULL: empty unless the value is a list of strings. */
Words *json_words_at(const json_t *object, const char *path);

/* Sets nothing when `text` is NULL. */
void json_set_text(json_t *object, const char *key, const char *text);

/* Runs the next statement for each item of the list at `path`, which may be absent. */
// NOLINTBEGIN(bugprone-macro-parentheses): `item` is declared here
#define JSON_FOR_EACH(item, object, path)                                                          \
    for (size_t item##_index = 0; item##_index < json_array_size(json_at(object, path));           \
         item##_index++)                                                                           \
        for (json_t *item = json_array_get(json_at(object, path), item##_index); item;             \
             (item) = NULL)
// NOLINTEND(bugprone-macro-parentheses)

json_t *json_read(const char *path, GError **error);
char *json_format(const json_t *value);
bool json_write(const char *path, const json_t *value, GError **error);

/* Refuses a stored file whose "format" is missing, or newer than `supported`. */
bool json_check_format(const json_t *object, int supported, const char *path, GError **error);
