/* Results, and their stored form. */
#include "nightly/result.h"

#include "sys/text.h"

#include <string.h>

/* A flaky kernel is steady again once this many tries in a row agree. */
#define TRIES_KEPT 6
#define LOG_KEPT_BYTES 4000

Result *result_new(void)
{
    Result *result = g_new0(Result, 1);

    result->tries = g_strdup("");
    return result;
}

/* Keeps the part around the failure's message, which may follow any number of warnings. */
static void shorten_log(Outcome *outcome)
{
    g_autofree char *log = g_steal_pointer(&outcome->log);

    if (!log || outcome->kind == OUTCOME_COMPILES)
        return;

    const char *found = outcome->message ? strstr(log, outcome->message) : NULL;
    const char *start = found && found - log > LOG_KEPT_BYTES / 2 ? found : log;
    while (start > log && start[-1] != '\n' && found - start < LOG_KEPT_BYTES / 2)
        start--;

    g_autofree char *part = g_strndup(start, LOG_KEPT_BYTES);
    outcome->log = text_clean(part);
}

void result_add_try(Result *result, Outcome *outcome)
{
    g_autofree char *earlier = result->tries;
    bool compiles = outcome->kind == OUTCOME_COMPILES;

    result->tries = g_strconcat(strlen(earlier) < TRIES_KEPT ? earlier : earlier + 1,
                                compiles ? "." : "x", NULL);
    if (compiles && strchr(result->tries, 'x')) {
        outcome_free(outcome);
        return;
    }
    shorten_log(outcome);
    g_clear_pointer(&result->outcome, outcome_free);
    result->outcome = outcome;
}

bool result_fails(const Result *result)
{
    return result->outcome->kind != OUTCOME_COMPILES;
}

bool result_is_flaky(const Result *result)
{
    return strchr(result->tries, 'x') && strchr(result->tries, '.');
}

json_t *path_to_json(const char *path, const Corpus *corpus)
{
    return json_path(corpus_relative(corpus, path));
}

char *path_from_json(const json_t *value, const Corpus *corpus)
{
    g_autofree char *path = json_to_path(value);

    if (!path || g_path_is_absolute(path))
        return g_steal_pointer(&path);
    return g_build_filename(corpus->root, path, NULL);
}

json_t *identity_to_json(const Outcome *outcome)
{
    return json_pack("{s:s, s:s, s:o, s:o}", "kind", outcome_kind_name(outcome->kind), "stage",
                     stage_name(outcome->stage), "signature", json_text(outcome->signature),
                     "message", json_text(outcome->message));
}

Outcome *identity_from_json(const json_t *object)
{
    const char *kind_name, *stage_text, *signature, *message;
    OutcomeKind kind;
    Stage stage;

    if (json_unpack((json_t *)object, "{s:s, s:s, s:s, s:s}", "kind", &kind_name, "stage",
                    &stage_text, "signature", &signature, "message", &message) != 0 ||
        !outcome_kind_from_name(kind_name, &kind) || !stage_from_name(stage_text, &stage) ||
        kind == OUTCOME_COMPILES || kind == OUTCOME_UNKNOWN)
        return NULL;

    Outcome *outcome = outcome_new(kind, message);
    outcome->stage = stage;
    g_free(outcome->signature);
    outcome->signature = g_strdup(signature);
    return outcome;
}

static json_t *stored_outcome_to_json(const Outcome *outcome, const Corpus *corpus)
{
    g_autoptr(json_t) details =
        json_pack("{s:o, s:o, s:o?, s:i, s:o}", "architecture", json_text(outcome->architecture),
                  "stack", json_text(outcome->stack), "file",
                  outcome->file ? path_to_json(outcome->file, corpus) : NULL, "line", outcome->line,
                  "log", json_text(outcome->log));
    json_t *object = identity_to_json(outcome);

    json_object_update(object, details);
    return object;
}

static Outcome *stored_outcome_from_json(const json_t *object, const Corpus *corpus)
{
    Outcome *outcome = identity_from_json(object);

    if (!outcome)
        return NULL;
    outcome->architecture = g_strdup(json_get_text(object, "architecture"));
    outcome->stack = g_strdup(json_get_text(object, "stack"));
    outcome->file = path_from_json(json_object_get(object, "file"), corpus);
    outcome->line = json_get_integer(object, "line");
    g_free(outcome->log);
    outcome->log = g_strdup(json_get_text(object, "log"));
    return outcome;
}

json_t *result_to_json(const Result *result, const Corpus *corpus)
{
    return json_pack("{s:s, s:s, s:s, s:s, s:o*, s:o*, s:o*}", "key", result->key, "headers",
                     result->headers, "contents", result->contents, "tries", result->tries,
                     "failure",
                     result_fails(result) ? stored_outcome_to_json(result->outcome, corpus) : NULL,
                     "refused", result->refused ? json_true() : NULL, "checks",
                     result->findings ? findings_to_answer(result->findings, corpus->root) : NULL);
}

Result *result_from_json(const json_t *object, const Corpus *corpus)
{
    const json_t *failure = json_object_get(object, "failure");
    const json_t *checks = json_object_get(object, "checks");
    g_autoptr(Result) result = g_new0(Result, 1);

    result->key = g_strdup(json_get_text(object, "key"));
    result->headers = g_strdup(json_get_text(object, "headers"));
    result->contents = g_strdup(json_get_text(object, "contents"));
    result->tries = g_strdup(json_get_text(object, "tries"));
    result->refused = json_is_true(json_object_get(object, "refused"));
    result->outcome = failure ? stored_outcome_from_json(failure, corpus)
                              : outcome_new(OUTCOME_COMPILES, "compiles");
    result->findings = checks ? findings_from_answer(checks, corpus->root) : NULL;
    if (!result->key || !result->headers || !result->contents || !result->tries || !result->outcome)
        return NULL;
    return g_steal_pointer(&result);
}

void result_free(Result *result)
{
    g_free(result->key);
    g_free(result->headers);
    g_free(result->contents);
    g_free(result->tries);
    g_clear_pointer(&result->outcome, outcome_free);
    g_clear_pointer(&result->findings, findings_free);
    g_free(result);
}
