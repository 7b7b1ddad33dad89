/* Results kept between nights, in a journal with one JSON object a line. Each result is appended
 * as soon as it is known, so a night that is killed loses only the compiles under way. */
#pragma once

#include "nightly/result.h"

typedef struct Store Store;

Store *store_new(const Corpus *corpus);

/* Adds what a journal holds; of two results with one key, the later stays. A file that is not
 * there holds nothing, and a damaged line only costs a compile. A newer format is refused. */
bool store_load(Store *store, const char *path, GError **error);

/* From now on, results go to the end of this journal. */
bool store_open(Store *store, const char *path, GError **error);

/* Any thread may call these four. The first two return NULL for what is not there. */
Result *store_find(Store *store, const char *key);
const Words *store_headers(Store *store, const char *id);
char *store_add_headers(Store *store, const Words *paths); /* returns the list's id */
bool store_add(Store *store, const Result *result, GError **error);

/* Replaces the journal in one step: with what this night used, and perhaps what the last few did.
 */
bool store_compact(Store *store, bool keep_unused, GError **error);

void store_free(Store *store);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Store, store_free)
