/* Memory that is released all at once: a program's tree, or all that one path made. */
#pragma once

#include <glib.h>

typedef struct Arena Arena;

Arena *arena_new(void);

/* Zeroed. */
void *arena_take(Arena *arena, size_t bytes);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_take(arena, sizeof(Type) * (count)))

void *arena_copy(Arena *arena, const void *data, size_t bytes);

/* Releases all that was taken. */
void arena_reset(Arena *arena);

void arena_free(Arena *arena);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(Arena, arena_free)
