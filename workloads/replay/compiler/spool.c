/* An extent holds whole blocks. A block is a mark, its steps in runs, and the mark again. A run is the widths
 * that its steps need, and then the steps at those widths. That halves them, for a fraction of the time that
 * zstd takes. */
#include "workloads/replay/compiler/spool.h"

#include <endian.h>
#include <limits.h>
#include <string.h>

typedef struct block_mark {
    uint16_t bytes, steps;
} block_mark;

typedef struct run_widths {
    uint8_t head_bytes, pair_bytes; /* a pair is `object`, and above it `other` */
    uint8_t object_bits;
} run_widths;

enum {
    RUN_STEPS = 32,
    PACKED_BYTES = SPOOL_BLOCK_STEPS * sizeof(step) + SPOOL_BLOCK_STEPS / RUN_STEPS * sizeof(run_widths) +
                   2 * sizeof(block_mark) + sizeof(uint64_t),
};
_Static_assert(PACKED_BYTES <= UINT16_MAX, "a mark holds any block's length");

bool spool_open(spool *list, compilation *job) {
    *list = (spool){
        .job = job, .steps = calloc(SPOOL_BLOCK_STEPS, sizeof(step)), .packed = calloc(EXTENT_BYTES, 1)};
    return compilation_has_memory(job, list->steps && list->packed);
}

void spool_close(spool *list) {
    free(list->steps);
    free(list->packed);
    array_free(&list->extents);
    *list = (spool){0};
}

static unsigned bits_of(uint64_t value) {
    return 64U - (unsigned)__builtin_clzll(value | 1);
}

static run_widths widths_for(const step *run) {
    step all = {0};
#pragma GCC unroll 32
    for (size_t i = 0; i < RUN_STEPS; i++)
        all = (step){all.head | run[i].head, all.object | run[i].object, all.other | run[i].other};
    return (run_widths){(uint8_t)((bits_of(all.head) + CHAR_BIT - 1) / CHAR_BIT),
                        (uint8_t)((bits_of(all.object) + bits_of(all.other) + CHAR_BIT - 1) / CHAR_BIT),
                        (uint8_t)bits_of(all.object)};
}

GC_INLINE uint8_t *put_number(uint8_t *at, uint64_t value, size_t bytes) {
    value = htole64(value);
    memcpy(at, &value, sizeof value);
    return at + bytes;
}

static size_t pack(const step *steps, size_t count, uint8_t *packed) {
    uint8_t *at = packed + sizeof(block_mark);
    for (const step *run = steps; run < steps + count; run += RUN_STEPS) {
        const run_widths widths = widths_for(run);
        at = mempcpy(at, &widths, sizeof widths);
#pragma GCC unroll 8
        for (size_t i = 0; i < RUN_STEPS; i++) {
            const step s = run[i];
            at = put_number(put_number(at, s.head, widths.head_bytes),
                            (uint64_t)s.other << widths.object_bits | s.object, widths.pair_bytes);
        }
    }
    const block_mark mark = {(uint16_t)((size_t)(at - packed) + sizeof mark), (uint16_t)count};
    memcpy(packed, &mark, sizeof mark);
    memcpy(at, &mark, sizeof mark);
    return mark.bytes;
}

GC_INLINE uint64_t number_at(const uint8_t *at, uint64_t mask) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return le64toh(value) & mask;
}

static void unpack(const uint8_t *packed, size_t count, step *steps) {
    const uint8_t *at = packed + sizeof(block_mark);
    for (step *run = steps; run < steps + count; run += RUN_STEPS) {
        run_widths widths;
        memcpy(&widths, at, sizeof widths);
        at += sizeof widths;
        const uint64_t head_mask = UINT64_MAX >> (64 - CHAR_BIT * widths.head_bytes),
                       pair_mask = UINT64_MAX >> (64 - CHAR_BIT * widths.pair_bytes),
                       object_mask = UINT64_MAX >> (64 - widths.object_bits);
#pragma GCC unroll 8
        for (size_t i = 0; i < RUN_STEPS; i++, at += widths.head_bytes + widths.pair_bytes) {
            const uint64_t head = number_at(at, head_mask),
                           pair = number_at(at + widths.head_bytes, pair_mask);
            run[i] = (step){head, (uint32_t)(pair & object_mask), (uint32_t)(pair >> widths.object_bits)};
        }
    }
}

static void write_extent(spool *list) {
    compilation *job = list->job;
    spool_extent extent = {.used_bytes = (uint32_t)list->end};
    list->end = 0;
    if (!job->failed) job->failed = !extents_put(&job->scratch, list->packed, &extent.number, &job->error);
    COMPILATION_PUSH(job, &list->extents, extent);
}

void spool_write_block(spool *list) {
    if (list->end + PACKED_BYTES > EXTENT_BYTES) write_extent(list);
    list->end += pack(list->steps, list->count, list->packed + list->end);
    list->count = 0;
}

void spool_show_progress(spool *list, double from, double to) {
    list->done_from = from;
    list->done_to = to;
}

static bool take_extent(spool *list, bool last) {
    compilation *job = list->job;
    if (list->taken_extents == list->extents.count) return false;
    const size_t taken = list->taken_extents++;
    const spool_extent extent = list->extents.items[last ? list->extents.count - 1 - taken : taken];
    job->failed = !extents_take(&job->scratch, extent.number, list->packed, &job->error);
    list->start = 0;
    list->end = extent.used_bytes;
    const double share = (double)taken / (double)list->extents.count;
    if (list->done_to > 0)
        progress_update(&job->line, list->done_from + share * (list->done_to - list->done_from));
    return !job->failed;
}

static bool take_block(spool *list, bool last) {
    if (!list->reading && list->count > 0) spool_write_block(list);
    if (!list->reading && !last && list->extents.count > 0 && list->end > 0) write_extent(list);
    list->reading = true;
    list->count = 0;
    if (list->job->failed || (list->start == list->end && !take_extent(list, last))) return false;

    block_mark mark;
    memcpy(&mark, list->packed + (last ? list->end - sizeof mark : list->start), sizeof mark);
    unpack(list->packed + (last ? list->end - mark.bytes : list->start), mark.steps, list->steps);
    list->count = mark.steps;
    if (last)
        list->end -= mark.bytes;
    else
        list->start += mark.bytes;
    return true;
}

bool spool_take_first(spool *list) {
    return take_block(list, false);
}

bool spool_take_last(spool *list) {
    return take_block(list, true);
}
