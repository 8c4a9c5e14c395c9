#include "workloads/capture/arena.h"

#include "workloads/capture/overhead.h"
#include "workloads/capture/pages.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* A fixed place makes captures repeat. This one is far from small integers, and its bytes are no text, so
 * plain data is unlikely to pass for a pointer. */
#define PREFERRED_START ((uintptr_t)0x1d9b00000000)
#define MAX_ARENA_BYTES ((size_t)1 << 40)
#define MAX_TAG_BYTES (sizeof(block_tag) << 32)

enum {
    GROWTH_BYTES = 2 << 20, /* a huge page */
    MAX_TAGS = CHUNK_BYTES / MIN_ALIGNMENT + 1,
    /* glibc maps a block of the threshold's size or more by itself and unmaps it when it is freed, which
       raises the threshold to its size. Doing likewise leaves the program the page faults that it would have
       had. */
    FIRST_MAPPING_THRESHOLD = 128 << 10,
    MAX_MAPPING_THRESHOLD = 32 << 20,
    MAX_IDLE_BYTES = 64 << 20, /* in empty large spans that keep their pages */
};

/* Reserved addresses, of which a growing part is usable. */
typedef struct region {
    char *start;
    size_t usable, reserved;
} region;

arena_layout arena;

static region heap, shadow, chunks, spans, tags;
static block_tag *tags_end;

/* What a forked child must not take over. */
static struct {
    char *nursery, *nursery_end; /* chunks for small spans, in a huge page */
    arena_span *empty_small;
    arena_span *empty_large[CLASSES]; /* by the class of their count of chunks */
    size_t idle_bytes, mapping_threshold;
} stock;

static bool region_extend(region *part, size_t bytes) {
    if (bytes <= part->usable) return true;
    const size_t usable = round_up(bytes, GROWTH_BYTES);
    if (usable > part->reserved ||
        !kernel_protect(part->start + part->usable, usable - part->usable, PROT_READ | PROT_WRITE))
        return false;
    part->usable = usable;
    return true;
}

static bool reserve(size_t bytes) {
    region *const parts[] = {&heap, &shadow, &chunks, &spans, &tags};
    const size_t count = bytes / CHUNK_BYTES;
    const size_t sizes[] = {bytes, bytes, count * sizeof(arena_chunk), count * sizeof(arena_span),
                            bytes / 2 < MAX_TAG_BYTES ? bytes / 2 : MAX_TAG_BYTES};
    size_t total = GROWTH_BYTES;
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) total += round_up(sizes[i], GROWTH_BYTES);
    char *next = kernel_map((void *)PREFERRED_START, total, PROT_NONE, 0);
    if (!next) return false;
    next = (char *)round_up((uintptr_t)next, GROWTH_BYTES);
    for (size_t i = 0; i < sizeof sizes / sizeof *sizes; i++) {
        *parts[i] = (region){.start = next, .reserved = round_up(sizes[i], GROWTH_BYTES)};
        next += parts[i]->reserved;
    }
    kernel_advise(shadow.start, shadow.reserved, MADV_WIPEONFORK);
    kernel_advise(tags.start, tags.reserved, MADV_HUGEPAGE);
    tags_end = (block_tag *)tags.start;
    arena = (arena_layout){.start = heap.start,
                           .mapping_end = next,
                           .to_shadow = shadow.start - heap.start,
                           .chunks = (arena_chunk *)chunks.start,
                           .spans_end = (arena_span *)spans.start};
    return true;
}

static bool reserve_most(void) {
    /* Under `ulimit -v`, the heap, its shadow and its tags leave half of the addresses to the program. */
    struct rlimit addresses = {.rlim_cur = RLIM_INFINITY};
    getrlimit(RLIMIT_AS, &addresses);
    const size_t most = addresses.rlim_cur / 5 < MAX_ARENA_BYTES ? addresses.rlim_cur / 5 : MAX_ARENA_BYTES;
    for (size_t bytes = most; bytes >= GROWTH_BYTES; bytes /= 2)
        if (reserve(bytes)) return true;
    errno = ENOMEM;
    return false;
}

bool arena_open(void) {
    if (!arena.start && !reserve_most()) return false;
    arena.own_start = arena.start + arena.bytes;
    arena.own_tags = tags_end;
    arena.own_spans = arena.spans_end;
    memset(arena.open_spans, 0, sizeof arena.open_spans);
    memset(&stock, 0, sizeof stock);
    stock.mapping_threshold = FIRST_MAPPING_THRESHOLD;
    return true;
}

static char *cut_range(size_t bytes, size_t alignment) {
    const size_t offset = round_up((uintptr_t)arena.start + arena.bytes, alignment) - (uintptr_t)arena.start;
    const size_t end = offset + bytes;
    if (!region_extend(&heap, end) || !region_extend(&shadow, end) ||
        !region_extend(&chunks, end / CHUNK_BYTES * sizeof(arena_chunk)))
        return NULL;
    __atomic_store_n(&arena.bytes, end, __ATOMIC_RELAXED);
    return arena.start + offset;
}

static bool give_tags(arena_span *span, size_t count) {
    if (count <= span->tag_capacity) return true;
    /* Doubling bounds what a span leaves behind as it serves smaller and smaller slots. */
    const size_t doubled = 2 * span->tag_capacity < MAX_TAGS ? 2 * span->tag_capacity : MAX_TAGS;
    if (count < doubled) count = doubled;
    if (!region_extend(&tags, (size_t)((char *)(tags_end + count) - tags.start))) return false;
    span->tags = memset(tags_end, 0, count * sizeof(block_tag)); /* its page faults belong to this step */
    span->tag_capacity = (uint32_t)count;
    tags_end += count;
    return true;
}

static arena_span *make_span(char *start, size_t capacity, size_t tag_count) {
    arena_span *span = arena.spans_end;
    if (!start || !region_extend(&spans, (size_t)((char *)(span + 1) - spans.start))) return NULL;
    *span = (arena_span){.start = start, .capacity = capacity};
    if (!give_tags(span, tag_count)) return NULL;
    arena.spans_end++;
    for (size_t offset = 0; offset < capacity; offset += CHUNK_BYTES)
        arena_chunk_at((uintptr_t)start + offset)->span = span;
    return span;
}

static char *cut_small_chunk(void) {
    if (stock.nursery == stock.nursery_end) {
        char *page = cut_range(GROWTH_BYTES, GROWTH_BYTES);
        if (!page) return NULL;
        kernel_advise(page, GROWTH_BYTES, MADV_HUGEPAGE);
        kernel_advise(arena_shadow(page), GROWTH_BYTES, MADV_HUGEPAGE);
        stock.nursery = page;
        stock.nursery_end = page + GROWTH_BYTES;
    }
    char *chunk = stock.nursery;
    stock.nursery += CHUNK_BYTES;
    for (size_t offset = 0; offset < CHUNK_BYTES; offset += SHEET_BYTES) ((volatile char *)chunk)[offset] = 0;
    return chunk;
}

arena_span *arena_open_span(size_t stride) {
    const size_t tag_count = CHUNK_BYTES / stride + 1; /* the last is for the bytes that are left over */
    arena_span *span = stock.empty_small;
    if (!span || span->tag_capacity < tag_count) {
        overhead_begin();
        if (!span) span = make_span(cut_small_chunk(), CHUNK_BYTES, tag_count);
        if (span && !give_tags(span, tag_count)) span = NULL;
        overhead_end();
        if (!span) return NULL;
    }
    stock.empty_small = span->next;
    span->kind = SPAN_SMALL;
    span->stride = (uint32_t)stride;
    span->reciprocal = (uint32_t)(UINT32_MAX / stride + 1);
    span->first_vacancy = SLOT_MAP_WORDS;
    span->next = NULL;
    return span;
}

static arena_span *take_large_span(size_t chunk_count, size_t alignment) {
    arena_span **link = &stock.empty_large[arena_classify(&chunk_count)];
    while (*link && (uintptr_t)(*link)->start % alignment != 0) link = &(*link)->next;
    arena_span *span = *link;
    if (!span)
        return make_span(cut_range(chunk_count * CHUNK_BYTES, alignment), chunk_count * CHUNK_BYTES, 1);
    *link = span->next;
    if (!span->returned) stock.idle_bytes -= span->capacity;
    return span;
}

arena_slot arena_allocate_large(size_t size, size_t alignment, block_id id) {
    if (size >= heap.reserved || alignment >= heap.reserved) return (arena_slot){0};
    arena_span *span = take_large_span(size / CHUNK_BYTES + 1, alignment);
    if (!span) return (arena_slot){0};
    span->kind = SPAN_LARGE;
    span->used = size;
    span->live = 1;
    span->returned = false;
    span->large_referrer = NULL;
    span->tags[0] = (block_tag){.id = id};
    return (arena_slot){span, span->start, span->tags};
}

void arena_free(arena_span *span, block_tag *tag, block_id next_id) {
    if (!tag->id || tag->died || tag->id >= next_id) return;
    const size_t index = (size_t)(tag - span->tags);
    tag->died = next_id;
    span->live--;
    span->has_freed = true;
    span->freed[index / 64] |= (uint64_t)1 << index % 64;
}

void arena_release_large(arena_span *span, bool resized) {
    const bool was_mapped = span->used >= stock.mapping_threshold;
    if (was_mapped && !resized && span->used < MAX_MAPPING_THRESHOLD)
        stock.mapping_threshold = span->used + 1;
    if (!span->altered && (was_mapped || stock.idle_bytes + span->capacity > MAX_IDLE_BYTES))
        span->returned = pages_return(span);
    if (!span->returned) stock.idle_bytes += span->capacity;
}

void arena_renew(arena_span *span, size_t size, block_id id) {
    if (size < span->used) pages_zero_tail(span, size);
    span->used = size;
    span->tags[0].id = id;
    span->renewed = true;
    /* The lowest bit makes the word differ, and leaves it an address in the heap. */
    if (span->large_referrer && *span->large_referrer == (uintptr_t)span->start) *span->large_referrer |= 1;
}

static void retire(arena_span *span) {
    if (span->altered) {
        if (!pages_map_anew(span)) return;
    } else if (!span->returned) {
        pages_zero(span);
        pages_zero_shadow(span);
    }
    size_t chunk_count = span->capacity / CHUNK_BYTES;
    arena_span **empty =
        span->kind == SPAN_SMALL ? &stock.empty_small : &stock.empty_large[arena_classify(&chunk_count)];
    memset(span->tags, 0, (span->kind == SPAN_SMALL ? span->used / span->stride : 1) * sizeof(block_tag));
    memset(span->vacant, 0, sizeof span->vacant);
    memset(span->freed, 0, sizeof span->freed);
    span->kind = SPAN_EMPTY;
    span->used = 0;
    span->has_freed = span->altered = span->sealed = span->renewed = false;
    span->next = *empty;
    *empty = span;
}

/* `slots` has a bit for each of 64 from `first` on. */
static void clear_slots(arena_span *span, size_t first, uint64_t slots) {
    const bool shadowed = arena_chunk_at((uintptr_t)span->start)->shadowed;
    while (slots) {
        const uint64_t past_run = slots + (slots & -slots);
        const size_t begin = (size_t)__builtin_ctzl(slots);
        const size_t count = (past_run ? (size_t)__builtin_ctzl(past_run) : 64) - begin;
        slots &= past_run;
        memset(&span->tags[first + begin], 0, count * sizeof(block_tag));
        if (span->altered) continue;
        char *start = span->start + (first + begin) * span->stride;
        memset(start, 0, count * span->stride);
        if (shadowed) memset(arena_shadow(start), 0, count * span->stride);
    }
}

static void reopen(arena_span *span) {
    if (span->has_freed) {
        for (size_t word = 0; word < SLOT_MAP_WORDS; word++) {
            if (!span->freed[word]) continue;
            clear_slots(span, word * 64, span->freed[word]);
            span->vacant[word] |= span->freed[word];
            span->freed[word] = 0;
        }
        span->first_vacancy = 0;
        span->has_freed = false;
    }
    if (span->altered || (span->live + 1) * span->stride > CHUNK_BYTES) return;
    size_t granules = span->stride / MIN_ALIGNMENT;
    arena_span **open = &arena.open_spans[arena_classify(&granules)];
    span->next = *open;
    *open = span;
}

void arena_recycle(void) {
    memset(arena.open_spans, 0, sizeof arena.open_spans);
    for (arena_span *span = arena.spans_end; span-- > arena.own_spans;) {
        if (span->kind != SPAN_EMPTY && !span->live) retire(span);
        if (span->kind == SPAN_SMALL) reopen(span);
    }
}
