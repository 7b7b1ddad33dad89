/* The best source of each language is kept with its tokens' origins, so that a resumed run need not
 * find its way back. */
#pragma once

#include "judge/verdict_cache.h"
#include "reducer/source.h"

void saved_source_store(VerdictCache *cache, const Source *best);

/* NULL, or a source that derives from `start` unless the input has changed. It is to be trusted
 * only if its verdict is cached. */
Source *saved_source_load(VerdictCache *cache, const Source *start);
