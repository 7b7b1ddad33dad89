/* A quick hash for keys in memory. It is not proof against an adversary, and need not be. */
#pragma once

#include <glib.h>

static inline guint64 hash_add(guint64 hash, guint64 value)
{
    hash = (hash * 0xbf58476d1ce4e5b9U + value + 0x632be59bd9b4e019U) * 0x9e3779b97f4a7c15U;
    return hash ^ (hash >> 29);
}
