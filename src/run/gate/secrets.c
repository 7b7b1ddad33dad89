#include "run/gate/secrets.h"

#include "run/gate/public_flags.h"
#include "sys/text.h"

#include <string.h>

#define SHORTEST_PRIVATE_NAME 3
#define SHORTEST_PASTED_VALUE 7

/* A user may be called "arch" or "dev", and the bundle's command must still run. */
#define PAST_COMPILERS_WORDS                                                                       \
    "(?:(?<![\\w-])--?[a-z][a-z_-]*|\\b(?:arch|code)=|\\bcompute_\\d|/dev/null)(*SKIP)(*FAIL)|"

struct Secrets {
    GRegex *folders; /* the home folder, and the command's */
    GRegex *names;   /* of the user and the host, not within longer words */
    Words *flags, *macro_values;
};

static void add_secret(Words *patterns, const char *text)
{
    if (strlen(text) >= SHORTEST_PRIVATE_NAME)
        g_ptr_array_add(patterns, g_regex_escape_string(text, -1));
}

static GRegex *any_of(const Words *patterns, const char *before, const char *after)
{
    g_autofree char *choices = patterns->len ? words_join(patterns, "|") : g_strdup("(?!)");
    g_autofree char *pattern = g_strdup_printf("%s(?:%s)%s", before, choices, after);

    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

/* Names with two underscores are the implementation's: -DT=__half. */
static Words *macro_values_in(const Words *flags)
{
    Words *values = words_new();

    for (guint i = 0; i < flags->len; i++) {
        g_autofree char *value = text_capture(words_at(flags, i), "\\A\\w+=(.*)");
        g_autoptr(Words) names =
            text_capture_all(value ? value : "", "\\b(?!__)([A-Za-z_]\\w{3,})");

        words_extend(values, names);
    }
    return values;
}

Secrets *secrets_of(const Report *report)
{
    const char *directory = json_text_at(report->json, "command.directory");
    g_autofree char *home = text_clean(g_get_home_dir());
    g_autofree char *short_host = text_replace(g_get_host_name(), "\\..*", "");
    g_autoptr(Words) folders = words_new();
    g_autoptr(Words) names = words_new();
    Words *flags = report_private_flag_texts(report);
    Secrets *secrets = g_new(Secrets, 1);

    add_secret(folders, directory ? directory : "");
    add_secret(folders, home);
    add_secret(names, g_get_host_name());
    add_secret(names, short_host);
    add_secret(names, g_get_user_name());
    add_secret(names, g_getenv("USER") ? g_getenv("USER") : "");
    *secrets = (Secrets){any_of(folders, "", "(?!\\w)"),
                         any_of(names, PAST_COMPILERS_WORDS "(?<![a-z])", "(?![a-z])"), flags,
                         macro_values_in(flags)};
    return secrets;
}

void secrets_free(Secrets *secrets)
{
    g_regex_unref(secrets->folders);
    g_regex_unref(secrets->names);
    g_ptr_array_unref(secrets->flags);
    g_ptr_array_unref(secrets->macro_values);
    g_free(secrets);
}

bool secrets_tell_who(const Secrets *secrets, const char *text)
{
    return g_regex_match(secrets->folders, text, 0, NULL) ||
           g_regex_match(secrets->names, text, 0, NULL);
}

char *secrets_mask(const Secrets *secrets, const char *text)
{
    g_autofree char *relative =
        g_regex_replace_literal(secrets->folders, text, -1, 0, "...", 0, NULL);

    return g_regex_replace_literal(secrets->names, relative, -1, 0, "xxx", 0, NULL);
}

bool secrets_hold_flag(const Secrets *secrets, const char *text)
{
    for (guint i = 0; i < secrets->flags->len; i++) {
        const char *flag = words_at(secrets->flags, i);

        if (strlen(flag) >= SHORTEST_PRIVATE_NAME && strstr(text, flag))
            return true;
    }
    for (guint i = 0; i < secrets->macro_values->len; i++)
        if (strstr(text, words_at(secrets->macro_values, i)))
            return true;
    return false;
}

bool secrets_hold_macro_value(const Secrets *secrets, const char *name)
{
    for (guint i = 0; i < secrets->macro_values->len; i++) {
        const char *value = words_at(secrets->macro_values, i);
        /* It may have been pasted or mangled, but float4 has nothing to do with -DT=float. */
        bool may_be_part = strlen(value) >= SHORTEST_PASTED_VALUE || g_str_has_prefix(name, "_Z");

        if (may_be_part ? strstr(name, value) != NULL : g_str_equal(name, value))
            return true;
    }
    return false;
}
