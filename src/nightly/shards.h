/* A shard only compiles, and keeps its results in a journal of its own. Merging is an ordinary
 * night that finds those results at hand. So merged shards equal a single run, and a shard that is
 * stale or lost costs time but never changes the answer. */
#pragma once

#include "nightly/night.h"

/* By the kernel's name alone, so that it stays in its shard as others come and go. */
bool shard_holds(const NightOptions *options, const Kernel *kernel);

/* OUT/shards/shard-2-of-8 and `suffix`. */
char *shard_path(const Night *night, const char *suffix);

/* Loads every shard's journal in or below the folders to merge. */
bool shards_merge(Night *night, GError **error);
