#include "report/share.h"

#include "report/rename.h"
#include "sys/text.h"

#define SHORTEST_PRIVATE_NAME 3

/* Only what is listed here is shared: a key, or the members to keep of it or of its items. */
static const struct {
    const char *key, *members, *anonymous_members;
} shared_facts[] = {
    {"ptxbisect"},
    {"state"},
    {"anonymized"},
    {"failure"},
    {"repro"},
    {"ptx"},
    {"short"},
    {"culprits", "file line", ""},
    {"findings", "id file line message on_culprit_path", "id on_culprit_path"},
    {"rejection", "kind meaning cure", "kind"},
    {"workarounds", "description kind registers spill_bytes resources",
     "kind registers spill_bytes resources"},
    {"workarounds_cut"},
    {"flags"},
    {"toolkits", "version result repro_result detail", "version result repro_result"},
    {"versions"},
    {"environment"},
    {"options", "timeout memory_limit match", "timeout memory_limit match"},
    {"stats", "compiles seconds original_lines original_tokens tokens",
     "compiles seconds original_lines original_tokens tokens"},
};

/* These hold our own words or verified ones, which a host that is called "host" must not change. */
static const char unmasked_keys[] =
    "\\A(state|kind|stage|signature|errors|match|id|(repro_)?result|"
    "tool|inputs|other_files)\\z";

/* A user may be called "arch" or "dev", and the bundle's command must still run. */
#define PAST_COMPILERS_WORDS                                                                       \
    "(?:(?<![\\w-])--?[a-z][a-z_-]*|\\b(?:arch|code)=|\\bcompute_\\d|/dev/null)(*SKIP)(*FAIL)|"

typedef struct {
    GRegex *folders; /* the home folder, and the command's */
    GRegex *names;   /* of the user and the host, not within longer words */
} Secrets;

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

static Secrets secrets_of(const Invocation *invocation)
{
    g_autofree char *directory = text_clean(invocation->directory);
    g_autofree char *home = text_clean(g_get_home_dir());
    g_autofree char *short_host = text_replace(g_get_host_name(), "\\..*", "");
    g_autoptr(Words) folders = words_new();
    g_autoptr(Words) names = words_new();

    add_secret(folders, directory);
    add_secret(folders, home);
    add_secret(names, g_get_host_name());
    add_secret(names, short_host);
    add_secret(names, g_get_user_name());
    add_secret(names, g_getenv("USER") ? g_getenv("USER") : "");
    return (Secrets){any_of(folders, "", "(?!\\w)"),
                     any_of(names, PAST_COMPILERS_WORDS "(?<![a-z])", "(?![a-z])")};
}

static void secrets_clear(Secrets *secrets)
{
    g_regex_unref(secrets->folders);
    g_regex_unref(secrets->names);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Secrets, secrets_clear)

static bool is_secret(const char *text, const void *data)
{
    const Secrets *secrets = data;

    return g_regex_match(secrets->folders, text, 0, NULL) ||
           g_regex_match(secrets->names, text, 0, NULL);
}

static char *masked(const char *text, const Secrets *secrets)
{
    g_autofree char *relative =
        g_regex_replace_literal(secrets->folders, text, -1, 0, "...", 0, NULL);

    return g_regex_replace_literal(secrets->names, relative, -1, 0, "xxx", 0, NULL);
}

static void mask_facts(json_t *value, const Secrets *secrets)
{
    bool is_reproducer = fact(value, "tool") != NULL;
    const char *key;
    json_t *member;

    if (json_is_string(value)) {
        g_autofree char *text = masked(json_string_value(value), secrets);

        json_string_set(value, text);
    }
    for (size_t i = 0; i < json_array_size(value); i++)
        mask_facts(json_array_get(value, i), secrets);
    json_object_foreach (value, key, member) {
        if (!text_matches(key, unmasked_keys) && !(is_reproducer && g_str_equal(key, "file")))
            mask_facts(member, secrets);
    }
}

static json_t *only_members(const json_t *value, const char *members)
{
    if (!members)
        return json_deep_copy(value);

    g_auto(GStrv) keys = g_strsplit(members, " ", -1);
    json_t *kept = json_is_array(value) ? json_array() : json_object();
    for (size_t i = 0; *members && i < json_array_size(value); i++)
        json_array_append_new(kept, only_members(json_array_get(value, i), members));
    for (char **key = keys; *key; key++)
        if (fact(value, *key))
            json_object_set_new(kept, *key, json_deep_copy(fact(value, *key)));
    return kept;
}

/* A change of flags may be named, unless it is about the user's macros or folders. */
static void describe_workarounds(json_t *shared, const json_t *facts)
{
    FOR_EACH_FACT (workaround, facts, "workarounds") {
        const char *description = fact_text(workaround, "description");
        bool is_plain = !fact(workaround, "patch") && !text_matches(description, "-[DUI]|/");
        g_autofree char *general =
            g_strconcat("a change of the kind '", fact_text(workaround, "kind"), "'", NULL);

        fact_set_text(json_array_get(fact(shared, "workarounds"), workaround_index), "description",
                      is_plain ? description : general);
    }
}

static Report *listed_part(const Report *report)
{
    bool anonymous = fact(report->facts, "anonymized") != NULL;
    Report *shared = report_new();

    for (size_t i = 0; i < G_N_ELEMENTS(shared_facts); i++) {
        const json_t *value = fact(report->facts, shared_facts[i].key);
        const char *members =
            anonymous ? shared_facts[i].anonymous_members : shared_facts[i].members;

        if (value)
            json_object_set_new(shared->facts, shared_facts[i].key, only_members(value, members));
    }
    if (anonymous)
        describe_workarounds(shared->facts, report->facts);
    report_copy_reproducers(shared, report);
    return shared;
}

/* A path in a flag is of no use on another machine. The host compiler is in the environment. */
static void drop_paths(Report *shared, json_t *entry, const Invocation *invocation)
{
    const char *file = fact_text(entry, "file");
    g_autoptr(Words) args = fact_words(entry, "args");
    g_autofree char *before = words_quote(args);
    g_autoptr(Invocation) base = invocation_copy(invocation);

    base->tool = fact_is(entry, "tool", "ptxas") ? TOOL_PTXAS : invocation->tool;
    g_autoptr(Invocation) parsed = invocation_with_flags(base, args);
    g_ptr_array_set_size(args, 0);
    for (guint i = 0; i < parsed->flags->len; i++) {
        const Flag *flag = parsed->flags->pdata[i];

        if (!flag->value || flag->value[0] != '/' || g_str_equal(flag->value, "/dev/null"))
            words_extend(args, flag->words);
    }

    g_autofree char *after = words_quote(args);
    if (g_str_equal(before, after))
        return;

    json_object_set_new(entry, "args", json_words(args));
    json_object_set_new(entry, "paths_dropped", json_true());
    g_autofree char *text = text_substitute(report_file(shared, file), before, after);
    report_add_file(shared, file, text);
}

static void mask_first_comment(Report *shared, const char *file, const Secrets *secrets)
{
    const char *text = report_file(shared, file);
    g_autofree char *comment = text_capture(text, "\\A(//.*|)");
    g_autofree char *clean = masked(comment, secrets);
    g_autofree char *whole = g_strconcat(clean, text + strlen(comment), NULL);

    report_add_file(shared, file, whole);
}

Report *report_to_share(Report *report, const Invocation *invocation, GError **error)
{
    g_auto(Secrets) secrets = secrets_of(invocation);
    g_autoptr(Words) needed = words_new();
    g_autoptr(Report) renamed =
        report_rename(report, invocation, is_secret, &secrets, needed, error);

    if (!renamed)
        return NULL;

    Report *shared = listed_part(renamed);
    if (fact(report->facts, "options.test"))
        fact_set_text(fact(shared->facts, "options"), "test", "test.sh");
    report_note_needed(report, needed, "the bundle holds it, though it may tell who you are");
    for (const char *const *key = reproducer_keys; *key; key++) {
        json_t *entry = fact(shared->facts, *key);

        if (entry) {
            drop_paths(shared, entry, invocation);
            mask_first_comment(shared, fact_text(entry, "file"), &secrets);
        }
    }
    mask_facts(shared->facts, &secrets);
    return shared;
}
