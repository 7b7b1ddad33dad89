/* What a corpus says about its kernels: corpus.json at its top, and a case.json in any folder.
 * Both hold entries, JSON objects with the keys that docs/nightly.md lists. */
#pragma once

#include "cuda/outcome.h"
#include "sys/json.h"

#define MANIFEST_NAME "corpus.json"
#define CASE_NAME "case.json"

/* Reads and validates a manifest. `path` NULL gives an empty one. */
json_t *manifest_read(const char *path, GError **error);

/* Reads and validates a case.json. Keys that we do not know are left to other tools. */
json_t *manifest_read_case(const char *path, GError **error);

/* `name` is a file or folder, relative to the corpus. */
bool manifest_excludes(const json_t *manifest, const char *name);

/* All that applies to one kernel: the defaults, the matrix, each matching pattern, then `own`,
 * which may be NULL. Arguments add up; of any other key the last wins. */
json_t *manifest_entry(const json_t *manifest, const char *name, const json_t *own);

/* Whether the list at `key` holds `word`. */
bool entry_lists(const json_t *entry, const char *key, const char *word);

/* Whether the entry says that the kernel fails with the toolkit of that version. */
bool entry_expects_failure(const json_t *entry, const char *version);

/* Whether `outcome` is the failure that the entry describes. */
bool entry_describes(const json_t *entry, const char *version, const Outcome *outcome);
