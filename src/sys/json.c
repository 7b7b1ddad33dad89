#include "sys/json.h"

#include "sys/files.h"
#include "sys/text.h"

#include <math.h>

json_t *json_text(const char *text)
{
    g_autofree char *clean = text ? text_clean(text) : NULL;

    return clean ? json_string(clean) : json_null();
}

json_t *json_words(const Words *words)
{
    json_t *array = json_array();

    for (guint i = 0; words && i < words->len; i++)
        json_array_append_new(array, json_text(words_at(words, i)));
    return array;
}

json_t *json_path(const char *path)
{
    g_autofree char *escaped = g_strescape(path, NULL);

    return json_string(escaped);
}

char *json_to_path(const json_t *value)
{
    return json_is_string(value) ? g_strcompress(json_string_value(value)) : NULL;
}

json_t *json_seconds(double seconds)
{
    return json_real(round(seconds * 1000) / 1000);
}

const char *json_get_text(const json_t *object, const char *key)
{
    return json_string_value(json_object_get(object, key));
}

json_int_t json_get_integer(const json_t *object, const char *key)
{
    return json_integer_value(json_object_get(object, key));
}

Words *json_to_words(const json_t *array)
{
    g_autoptr(Words) words = json_is_array(array) ? words_new() : NULL;

    for (size_t i = 0; i < json_array_size(array); i++) {
        const char *word = json_string_value(json_array_get(array, i));

        if (!word)
            return NULL;
        words_add(words, word);
    }
    return g_steal_pointer(&words);
}

json_t *json_read(const char *path, GError **error)
{
    g_autofree char *text = file_read_text(path, error);
    json_error_t problem;
    json_t *value = text ? json_loads(skip_bom(text), 0, &problem) : NULL;

    if (text && !value)
        error_set(error, ERROR_INPUT, "%s:%d: not valid JSON: %s", path, problem.line,
                  problem.text);
    return value;
}

char *json_format(const json_t *value)
{
    g_autofree char *text = json_dumps(value, JSON_INDENT(2) | JSON_REAL_PRECISION(12));

    return g_strconcat(text, "\n", NULL);
}

bool json_write(const char *path, const json_t *value, GError **error)
{
    g_autofree char *text = json_format(value);

    return file_write(path, text, error);
}

bool json_check_format(const json_t *object, int supported, const char *path, GError **error)
{
    const json_t *format = json_object_get(object, "format");

    if (!format)
        return error_set(error, ERROR_INPUT, "%s lacks \"format\": %d", path, supported);
    if (json_number_value(format) < 1)
        return error_set(error, ERROR_INPUT, "%s: \"format\" must be the number %d", path,
                         supported);
    if (json_number_value(format) > supported)
        return error_set(error, ERROR_INPUT,
                         "%s has format %g, and this ptxbisect reads up to %d; update ptxbisect",
                         path, json_number_value(format), supported);
    return true;
}

json_t *json_at(const json_t *object, const char *path)
{
    const char *end = strchrnul(path, '.');
    g_autofree char *key = g_strndup(path, end - path);
    json_t *value = json_object_get(object, key);

    if (*end)
        return json_at(value, end + 1);
    return json_is_null(value) ? NULL : value;
}

const char *json_text_at(const json_t *object, const char *path)
{
    return json_string_value(json_at(object, path));
}

guint json_count_at(const json_t *object, const char *path)
{
    return (guint)CLAMP(json_number_at(object, path), 0, G_MAXUINT);
}

double json_number_at(const json_t *object, const char *path)
{
    return json_number_value(json_at(object, path));
}

bool json_text_is(const json_t *object, const char *path, const char *text)
{
    return g_strcmp0(json_text_at(object, path), text) == 0;
}

Words *json_words_at(const json_t *object, const char *path)
{
    Words *words = json_to_words(json_at(object, path));

    return words ? words : words_new();
}

void json_set_text(json_t *object, const char *key, const char *text)
{
    if (text)
        json_object_set_new(object, key, json_text(text));
}
