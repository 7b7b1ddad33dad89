/* Hands out pieces of large blocks. */
#include "clang/checks/arena.h"

#include <string.h>

#define BLOCK_BYTES 32768
#define ALIGNMENT 8

struct Arena {
    GPtrArray *blocks;
    char *next;
    size_t left;
};

Arena *arena_new(void)
{
    Arena *arena = g_new0(Arena, 1);

    arena->blocks = g_ptr_array_new_with_free_func(g_free);
    return arena;
}

void *arena_take(Arena *arena, size_t bytes)
{
    bytes = (bytes / ALIGNMENT + 1) * ALIGNMENT;
    if (bytes > arena->left) {
        arena->left = MAX(bytes, BLOCK_BYTES);
        arena->next = g_malloc0(arena->left);
        g_ptr_array_add(arena->blocks, arena->next);
    }
    arena->next += bytes;
    arena->left -= bytes;
    return arena->next - bytes;
}

void *arena_copy(Arena *arena, const void *data, size_t bytes)
{
    void *copy = arena_take(arena, bytes);

    return bytes > 0 ? memcpy(copy, data, bytes) : copy;
}

void arena_reset(Arena *arena)
{
    g_ptr_array_set_size(arena->blocks, 0);
    arena->left = 0;
}

void arena_free(Arena *arena)
{
    g_ptr_array_unref(arena->blocks);
    g_free(arena);
}
