/* Verdicts by the content of the candidate. With a file behind it, it is also --resume. */
#pragma once

#include "reducer/verdict.h"

typedef struct VerdictCache VerdictCache;

/* `path` may be NULL. A file that cannot be read or written only costs compiles. */
VerdictCache *verdict_cache_open(const char *path);
void verdict_cache_free(VerdictCache *cache);

/* `scope` tells apart the ways in which one text is judged. */
char *verdict_cache_key(const char *scope, const char *text);

/* VERDICT_UNKNOWN when there is none. */
Verdict verdict_cache_get(VerdictCache *cache, const char *key);
void verdict_cache_put(VerdictCache *cache, const char *key, Verdict verdict);

/* Keeps a text for a resumed run. Any other run gets NULL. */
void verdict_cache_save_note(VerdictCache *cache, const char *name, const char *text);
char *verdict_cache_load_note(VerdictCache *cache, const char *name);
