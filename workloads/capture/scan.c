#include "workloads/capture/scan.h"

#include "workloads/capture/pages.h"
#include "workloads/capture/sender.h"

enum {
    WORD_BYTES = sizeof(uint64_t),
    STRIP_WORDS = 64, /* compared at once, with a bit for each */
    STRIP_BYTES = STRIP_WORDS * WORD_BYTES,
    LANES = 4,
    PREFETCH_BYTES = 2048, /* the processor's own prefetcher stops at each page */
};

typedef int64_t word_lanes __attribute__((vector_size(LANES * WORD_BYTES), may_alias));
typedef uint64_t unsigned_lanes __attribute__((vector_size(LANES * WORD_BYTES), may_alias));

#ifdef __x86_64__
#define FOR_WIDE_VECTORS __attribute__((target_clones("avx2", "default")))
#else
#define FOR_WIDE_VECTORS
#endif

/* The addresses that this process's own blocks can have. */
typedef struct address_range {
    uint64_t start, bytes;
} address_range;

/* Bit 63 turns the comparison into a signed one, which is all that AVX2 has. */
static inline __attribute__((always_inline)) uint64_t changed_words(const char *strip, const uint64_t *shadow,
                                                                    address_range heap) {
    const unsigned_lanes *now = (const unsigned_lanes *)strip, *seen = (const unsigned_lanes *)shadow;
    const uint64_t sign = UINT64_C(1) << 63;
    unsigned_lanes changed = {0}, bits = {1, 2, 4, 8};
#pragma GCC unroll 16
    for (size_t i = 0; i < STRIP_WORDS / LANES; i++, bits <<= LANES) {
        const word_lanes is_address =
            (word_lanes)(now[i] - (heap.start ^ sign)) < (int64_t)(heap.bytes ^ sign);
        changed |= ~(unsigned_lanes)((now[i] & (unsigned_lanes)is_address) == seen[i]) & bits;
    }
    return changed[0] | changed[1] | changed[2] | changed[3];
}

/* Null unless `address` is in a block, live or freed, or just past its end. */
static inline const block_tag *target_of(uint64_t address, uint64_t *referrer) {
    arena_span *span = arena_chunk_at(address)->span;
    if (!span) return NULL;
    const arena_slot target = arena_slot_in(span, address);
    if (!target.tag->id || address - (uintptr_t)target.start > arena_block_size(&target)) return NULL;
    if (span->kind == SPAN_LARGE && address == (uintptr_t)target.start) span->large_referrer = referrer;
    return target.tag;
}

static inline bool outlives_birth(const block_tag *block, const block_tag *other) {
    return block->died - 1 >= other->id;
}

static inline __attribute__((always_inline)) void note_change(arena_span *span, char *address,
                                                              address_range heap) {
    const uint64_t value = __atomic_load_n((const uint64_t *)address, __ATOMIC_RELAXED);
    const bool holds_address = value - heap.start < heap.bytes;
    const arena_slot source = arena_slot_in(span, (uintptr_t)address);
    const size_t word = (size_t)(address - source.start) / WORD_BYTES;
    if (!source.tag->id || word >= arena_block_size(&source) / WORD_BYTES) return;
    uint64_t *seen = arena_shadow(address);
    const bool held_address = *seen != 0;
    *seen = holds_address ? value : 0;
    if (word < CHANNEL_IGNORABLE_WORDS && channel->ignored_words >> word & 1) return;

    const block_tag *target = holds_address ? target_of(value, seen) : NULL;
    if (target && outlives_birth(target, source.tag) && outlives_birth(source.tag, target))
        sender_send(RECORD_STORE, word, source.tag->id, target->id);
    else if (held_address)
        sender_send(RECORD_STORE, word, source.tag->id, 0);
}

/* Where a chunk has pointers, more are likely, and each needs its word of the shadow and its block's tag. */
static inline __attribute__((always_inline)) void fetch_ahead(arena_span *span, char *strip,
                                                              bool has_pointers) {
    char *ahead = strip + PREFETCH_BYTES;
#pragma GCC unroll 8
    for (size_t line = 0; line < STRIP_BYTES; line += LINE_BYTES) __builtin_prefetch(ahead + line);
    if (!has_pointers) return;
#pragma GCC unroll 8
    for (size_t line = 0; line < STRIP_BYTES; line += LINE_BYTES)
        __builtin_prefetch(arena_shadow(ahead + line));
    const char *tag = (const char *)arena_slot_in(span, (uintptr_t)ahead).tag;
    __builtin_prefetch(tag);
    __builtin_prefetch(tag + LINE_BYTES);
}

FOR_WIDE_VECTORS static void scan_run(char *start, size_t bytes, void *span) {
    static const _Alignas(LINE_BYTES) uint64_t zeros[STRIP_WORDS];
    const address_range heap = {(uintptr_t)arena.own_start,
                                (size_t)(arena.start + arena.bytes - arena.own_start)};
    for (char *strip = start; strip < start + bytes; strip += STRIP_BYTES) {
        arena_chunk *chunk = arena_chunk_at((uintptr_t)strip);
        const sheet_set sheet = arena_sheet_at((uintptr_t)strip);
        if (chunk->unreadable & sheet) continue;
        fetch_ahead(span, strip, chunk->shadowed);
        uint64_t changed = changed_words(strip, chunk->shadowed & sheet ? arena_shadow(strip) : zeros, heap);
        if (changed) chunk->shadowed |= sheet;
        for (; changed; changed &= changed - 1)
            note_change(span, strip + __builtin_ctzl(changed) * WORD_BYTES, heap);
    }
}

size_t scan_span(arena_span *span) {
    if (span->renewed) pages_zero_shadow(span);
    span->renewed = false;
    return pages_visit_resident(span, scan_run, span);
}

size_t scan_heap(void) {
    size_t cost = 0;
    for (arena_span *span = arena.own_spans; span < arena.spans_end; span++) {
        cost += LINE_BYTES;
        if (span->kind != SPAN_SMALL && !span->live) continue;
        const size_t resident = scan_span(span);
        /* Asking about a page costs about as much as reading a line. */
        if (span->live) cost += resident + (span->used - resident) / (SHEET_BYTES / LINE_BYTES);
    }
    return cost;
}
