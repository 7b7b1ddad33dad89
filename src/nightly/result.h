/* What one compile of one kernel gave, in a form that can be kept for the next night. */
#pragma once

#include "checks/findings.h"
#include "cuda/outcome.h"
#include "nightly/corpus.h"

typedef struct {
    /* See nightly/fingerprint.h. Without `contents` the result is never reused. */
    char *key, *headers, *contents;
    /* The latest tries of this same input, oldest first: '.' compiled, 'x' failed. */
    char *tries;
    Outcome *outcome;   /* the latest failure among them, if any; its `file` is absolute */
    bool refused;       /* a bad flag or a missing file: there is nothing to reduce */
    Findings *findings; /* NULL when the checks have not run */
} Result;

Result *result_new(void);

/* Adds one more try, and takes `outcome`. */
void result_add_try(Result *result, Outcome *outcome);

bool result_fails(const Result *result);
bool result_is_flaky(const Result *result);

/* Paths within the corpus are stored relative to it, so that it may move between nights. */
json_t *result_to_json(const Result *result, const Corpus *corpus);

/* NULL when `object` is damaged. */
Result *result_from_json(const json_t *object, const Corpus *corpus);

/* The kind, stage, signature and message, which a failure shares with its group. */
json_t *identity_to_json(const Outcome *outcome);
Outcome *identity_from_json(const json_t *object);

/* A path as a JSON string, and back. It need not be UTF-8. */
json_t *path_to_json(const char *path, const Corpus *corpus);
char *path_from_json(const json_t *value, const Corpus *corpus);

void result_free(Result *result);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Result, result_free)
