#include "workloads/scheme/base/arena.h"

#include <stdlib.h>
#include <string.h>

enum { BLOCK_BYTES = 16 << 10, ALIGNMENT = 8, FIRST_CAPACITY = 4 };

typedef struct arena_block {
    struct arena_block *next;
    char bytes[];
} arena_block;

arena lasting;

void *arena_take(arena *from, size_t bytes) {
    bytes = bytes ? (bytes + ALIGNMENT - 1) / ALIGNMENT * ALIGNMENT : ALIGNMENT;
    if (bytes > from->left) {
        const size_t size = bytes > BLOCK_BYTES ? bytes : BLOCK_BYTES;
        if (size > from->allowance) refuse(from->blamed, "the code is too large, or expands without end");
        arena_block *block = calloc(1, sizeof *block + size);
        if (!block) refuse(from->blamed, "out of memory");
        block->next = from->blocks;
        from->blocks = block;
        from->cursor = block->bytes;
        from->left = size;
        from->allowance -= size;
    }
    from->cursor += bytes;
    from->left -= bytes;
    return from->cursor - bytes;
}

void *arena_grow(arena *from, void *items, size_t count, size_t item_bytes) {
    if (!items) return arena_take(from, FIRST_CAPACITY * item_bytes);
    if (count < FIRST_CAPACITY || (count & (count - 1)) != 0) return items;
    return memcpy(arena_take(from, 2 * count * item_bytes), items, count * item_bytes);
}

void arena_free(arena *self) {
    for (arena_block *block = self->blocks, *next; block; block = next) {
        next = block->next;
        free(block);
    }
    *self = (arena){0};
}
