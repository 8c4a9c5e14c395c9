/* The heap that the captured program gets: one range of addresses in which any address leads to its block
 * in constant time, and a shadow of that range. A word of the shadow is the heap address that its word was
 * last seen to hold, or zero.
 *
 * The range is cut into spans. A small span is one chunk of equal slots, and a large span holds one block.
 * Either way a block is followed by bytes of no other block, so a pointer just past its end is still its own.
 * Each slot has a tag, in a table apart. A freed block keeps its address and its tag until arena_recycle,
 * which zeroes it and its shadow. The caller locks. */
#ifndef WORKLOADS_CAPTURE_ARENA_H
#define WORKLOADS_CAPTURE_ARENA_H

#include "workloads/capture/channel.h"
#include "workloads/capture/kernel.h"
#include "workloads/capture/overhead.h"

enum {
    CHUNK_SHIFT = 16,
    CHUNK_BYTES = 1 << CHUNK_SHIFT,
    SHEET_BYTES = 4096, /* the unit of scanning; no page is smaller */
    LINE_BYTES = 64,
    MIN_ALIGNMENT = 16,
    SLOT_MAP_WORDS = CHUNK_BYTES / MIN_ALIGNMENT / 64,
    GAP_BYTES = 8,   /* after each small block */
    CLASS_STEPS = 8, /* size classes from one power of two to the next */
    CLASSES = 32 * CLASS_STEPS,
};

typedef enum span_kind { SPAN_EMPTY, SPAN_SMALL, SPAN_LARGE } span_kind;

typedef struct block_tag {
    block_id id;   /* 0 if there is no block */
    block_id died; /* the id of the first block born after its death; 0 while it lives */
    uint32_t size; /* in a small span */
} block_tag;

typedef struct arena_span {
    char *start;
    block_tag *tags;
    size_t used; /* bytes from the start; the rest is zero, here and in the shadow */
    uint32_t stride;
    uint32_t reciprocal; /* of the stride, in units of 2^-32; 0 in a large span */
    uint32_t live;
    uint32_t first_vacancy; /* no word of `vacant` before this has a bit set */
    span_kind kind;
    bool has_freed;
    bool altered;  /* the program protected or mapped some of it, so the library must not write there */
    bool sealed;   /* in a way that mprotect does not undo */
    bool returned; /* to the system, so it is all zero */
    bool renewed;  /* the shadow is that of a block that is gone */
    struct arena_span *next;
    size_t capacity;
    size_t dense_bytes; /* from the start, all pages are known to have been touched */
    uint32_t tag_capacity;
    uint64_t *large_referrer; /* in the shadow: the word last seen to point here */

    uint64_t vacant[SLOT_MAP_WORDS];
    uint64_t freed[SLOT_MAP_WORDS];
} arena_span;

typedef uint16_t sheet_set; /* a bit for each sheet of a chunk */

typedef struct arena_chunk {
    arena_span *span;
    sheet_set shadowed; /* the others have only zeros in the shadow, which need not be read */
    sheet_set unreadable;
} arena_chunk;

/* A slot, with or without a block. */
typedef struct arena_slot {
    arena_span *span;
    char *start;
    block_tag *tag;
} arena_slot;

typedef struct arena_layout {
    char *start;
    size_t bytes;    /* cut into spans so far */
    char *own_start; /* the blocks before it are those of the process that forked this one */
    char *mapping_end;
    ptrdiff_t to_shadow;
    arena_chunk *chunks;
    block_tag *own_tags;
    arena_span *own_spans, *spans_end;
    arena_span *open_spans[CLASSES]; /* small ones with room, by the class of their stride */
} arena_layout;

extern HIDDEN arena_layout arena;

/* A forked child calls it again, and goes on behind what it has inherited. */
bool arena_open(void);

/* For arena_allocate. These are long steps. */
arena_span *arena_open_span(size_t stride);
arena_slot arena_allocate_large(size_t size, size_t alignment, block_id id);

/* `next_id` is that of the first block born after the call of free. Nothing happens if the slot held no
 * live block then. */
void arena_free(arena_span *span, block_tag *tag, block_id next_id);

/* Gives a freed large block's pages back at once, where the C library would have. */
void arena_release_large(arena_span *span, bool resized);

/* Makes a large block a new one at the same address. Its edges, and one edge into it, will be seen anew. */
void arena_renew(arena_span *span, size_t size, block_id id);

/* Makes the freed blocks' addresses available. */
void arena_recycle(void);

static inline bool arena_contains(uintptr_t address) {
    return address - (uintptr_t)arena.start < __atomic_load_n(&arena.bytes, __ATOMIC_RELAXED);
}

static inline uint64_t *arena_shadow(char *address) {
    return (uint64_t *)(address + arena.to_shadow);
}

static inline arena_chunk *arena_chunk_at(uintptr_t address) {
    return &arena.chunks[(address - (uintptr_t)arena.start) >> CHUNK_SHIFT];
}

static inline sheet_set arena_sheet_at(uintptr_t address) {
    return (sheet_set)(1U << address % CHUNK_BYTES / SHEET_BYTES);
}

static SHORT_STEP arena_slot arena_slot_at(arena_span *span, size_t index) {
    return (arena_slot){span, span->start + index * span->stride, &span->tags[index]};
}

static SHORT_STEP arena_slot arena_slot_in(arena_span *span, uintptr_t address) {
    return arena_slot_at(span, (address % CHUNK_BYTES) * span->reciprocal >> 32);
}

static inline size_t arena_block_size(const arena_slot *slot) {
    return slot->span->kind == SPAN_LARGE ? slot->span->used : slot->tag->size;
}

static inline block_place arena_place(const arena_slot *slot) {
    return (block_place)(slot->tag - arena.own_tags);
}

/* The size of a live block. It needs no lock and no shadow, so it works after fork. */
static inline size_t arena_size_of(const void *block) {
    arena_span *span = arena_chunk_at((uintptr_t)block)->span;
    if (!span) return 0;
    const arena_slot slot = arena_slot_in(span, (uintptr_t)block);
    return arena_block_size(&slot);
}

static inline size_t round_up(size_t value, size_t power_of_two) {
    return (value + power_of_two - 1) & ~(power_of_two - 1);
}

/* Rounds a count up to that of its class. A multiple of a power of two stays one. */
static inline unsigned arena_classify(size_t *count) {
    if (*count <= 2 * CLASS_STEPS) return (unsigned)*count;
    const unsigned shift = (unsigned)(__builtin_clzl(CLASS_STEPS) - __builtin_clzl(*count - 1));
    *count = round_up(*count, (size_t)1 << shift);
    return shift * CLASS_STEPS + (unsigned)(*count >> shift);
}

/* A slot with no `start` if the span is full. The next one is fetched, as malloc's would be in the cache. */
static SHORT_STEP arena_slot arena_take_slot(arena_span *span) {
    for (; span->first_vacancy < SLOT_MAP_WORDS; span->first_vacancy++) {
        const size_t first = span->first_vacancy * 64;
        const uint64_t vacant = span->vacant[span->first_vacancy], rest = vacant & (vacant - 1);
        if (!vacant) continue;
        span->vacant[span->first_vacancy] = rest;
        const arena_slot next =
            arena_slot_at(span, first + (unsigned)__builtin_ctzl(rest | UINT64_C(1) << 63));
        __builtin_prefetch(next.start, true);
        __builtin_prefetch(next.tag, true);
        return arena_slot_at(span, first + (unsigned)__builtin_ctzl(vacant));
    }
    if (span->used + span->stride > CHUNK_BYTES) return (arena_slot){0};
    const arena_slot slot = arena_slot_at(span, span->used * span->reciprocal >> 32);
    span->used += span->stride;
    __builtin_prefetch(slot.start + 2 * span->stride, true);
    return slot;
}

static inline bool arena_is_small(size_t size, size_t alignment) {
    return size <= SMALL_BLOCK_BYTES - GAP_BYTES && alignment <= SMALL_BLOCK_BYTES;
}

/* Zeroed, and with no `start` if there is no room. `alignment` is a power of two from MIN_ALIGNMENT on. */
static SHORT_STEP arena_slot arena_allocate_small(size_t size, size_t alignment, block_id id) {
    size_t granules = round_up(size + GAP_BYTES, alignment) / MIN_ALIGNMENT;
    for (arena_span **open = &arena.open_spans[arena_classify(&granules)];; *open = (*open)->next) {
        if (!*open) *open = arena_open_span(granules * MIN_ALIGNMENT);
        if (!*open) return (arena_slot){0};
        const arena_slot slot = arena_take_slot(*open);
        if (!slot.start) continue;
        slot.span->live++;
        *slot.tag = (block_tag){.id = id, .size = (uint32_t)size};
        return slot;
    }
}

#endif
