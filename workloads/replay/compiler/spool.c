/* A block in the file is its length, its steps in runs, and the length again. A run is the widths that its
 * steps need, and then the steps at those widths. That halves them, for a fraction of the time that zstd
 * takes. */
#include "workloads/replay/compiler/spool.h"

#include "workloads/replay/file.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <linux/magic.h>
#include <stdio.h>
#include <string.h>
#include <sys/vfs.h>
#include <unistd.h>

typedef uint32_t block_length;

typedef struct run_widths {
    uint8_t head_bytes, pair_bytes; /* a pair is `object`, and above it `other` */
    uint8_t object_bits;
} run_widths;

enum {
    RUN_STEPS = 32,
    PACKED_BYTES = SPOOL_BLOCK_STEPS * sizeof(step) + SPOOL_BLOCK_STEPS / RUN_STEPS * sizeof(run_widths) +
                   2 * sizeof(block_length) + sizeof(uint64_t),
    GIVE_BACK_BYTES = 16 << 20,
};

const char *spool_folder(void) {
    const char *chosen = getenv("TMPDIR");
    if (chosen && *chosen) return chosen;
    static const char *const usual[] = {"/tmp", "/var/tmp"};
    for (size_t i = 0; i < sizeof usual / sizeof *usual; i++) {
        struct statfs disk;
        if (statfs(usual[i], &disk) == 0 && disk.f_type != TMPFS_MAGIC && access(usual[i], W_OK) == 0)
            return usual[i];
    }
    return usual[0];
}

static bool fail(spool *list, const char *action, int cause) {
    if (!list->job->failed)
        gc_error_set(&list->job->error, GC_ERROR_SYSTEM,
                     "cannot %s a temporary file in %s to compile the trace: %s; TMPDIR names another folder",
                     action, spool_folder(), strerror(cause));
    list->job->failed = true;
    return false;
}

bool spool_open(spool *list, compilation *job) {
    *list = (spool){.job = job, .file = -1};
    list->steps = malloc(SPOOL_BLOCK_STEPS * sizeof(step));
    list->tail = malloc(SPOOL_BLOCK_STEPS * sizeof(step));
    list->packed = calloc(PACKED_BYTES, 1);
    return compilation_has_memory(job, list->steps && list->tail && list->packed);
}

void spool_close(spool *list) {
    if (list->job && list->file >= 0) close(list->file);
    free(list->steps);
    free(list->tail);
    free(list->packed);
    *list = (spool){0};
}

static bool make_file(spool *list) {
    char name[PATH_MAX];
    snprintf(name, sizeof name, "%s/gclab-XXXXXX", spool_folder());
    list->file = mkostemp(name, O_CLOEXEC);
    if (list->file < 0) return fail(list, "make", errno);
    unlink(name);
    return true;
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

static size_t pack(const step *steps, uint8_t *packed) {
    uint8_t *at = packed + sizeof(block_length);
    for (const step *run = steps; run < steps + SPOOL_BLOCK_STEPS; run += RUN_STEPS) {
        const run_widths widths = widths_for(run);
        at = mempcpy(at, &widths, sizeof widths);
#pragma GCC unroll 8
        for (size_t i = 0; i < RUN_STEPS; i++) {
            const step s = run[i];
            at = put_number(put_number(at, s.head, widths.head_bytes),
                            (uint64_t)s.other << widths.object_bits | s.object, widths.pair_bytes);
        }
    }
    const block_length length = (block_length)((size_t)(at - packed) + sizeof length);
    memcpy(packed, &length, sizeof length);
    memcpy(at, &length, sizeof length);
    return length;
}

GC_INLINE uint64_t number_at(const uint8_t *at, uint64_t mask) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return le64toh(value) & mask;
}

static void unpack(const uint8_t *packed, step *steps) {
    const uint8_t *at = packed + sizeof(block_length);
    for (step *run = steps; run < steps + SPOOL_BLOCK_STEPS; run += RUN_STEPS) {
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

void spool_write_block(spool *list) {
    list->count = 0;
    if (list->job->failed || (list->file < 0 && !make_file(list))) return;
    const size_t bytes = pack(list->steps, list->packed);
    if (!file_write_at(list->file, list->packed, bytes, list->end)) fail(list, "write", errno);
    list->whole_bytes = list->end += (off_t)bytes;
}

void spool_show_progress(spool *list, double from, double to) {
    list->done_from = from;
    list->done_to = to;
}

static void swap_with_tail(spool *list) {
    step *const steps = list->steps;
    list->steps = list->tail;
    list->tail = steps;
    const size_t count = list->count;
    list->count = list->tail_count;
    list->tail_count = count;
}

static void begin_taking(spool *list) {
    if (!list->reading) swap_with_tail(list);
    list->reading = true;
    list->count = 0;
}

static bool take_tail(spool *list) {
    swap_with_tail(list);
    return list->count > 0;
}

static bool read_at(spool *list, void *into, size_t bytes, off_t offset) {
    return file_read_at(list->file, into, bytes, offset) || fail(list, "read", errno);
}

static bool take_from_file(spool *list, bool last) {
    block_length length;
    if (!read_at(list, &length, sizeof length, last ? list->end - (off_t)sizeof length : list->start))
        return false;
    if (length > PACKED_BYTES) return fail(list, "read", EIO);
    if (!read_at(list, list->packed, length, last ? list->end - length : list->start)) return false;
    unpack(list->packed, list->steps);
    list->count = SPOOL_BLOCK_STEPS;
    if (last)
        list->end -= length;
    else
        list->start += length;

    list->spent_bytes += length;
    if (list->spent_bytes >= GIVE_BACK_BYTES) {
        /* A file system that cannot do this keeps the space until the file is closed. */
        fallocate(list->file, FALLOC_FL_PUNCH_HOLE | FALLOC_FL_KEEP_SIZE,
                  last ? list->end : list->start - list->spent_bytes, list->spent_bytes);
        list->spent_bytes = 0;
    }
    const double left = (double)(list->end - list->start) / (double)list->whole_bytes;
    if (list->done_to > 0)
        progress_update(&list->job->line, list->done_to - left * (list->done_to - list->done_from));
    return true;
}

bool spool_take_first(spool *list) {
    begin_taking(list);
    return !list->job->failed && (list->start < list->end ? take_from_file(list, false) : take_tail(list));
}

bool spool_take_last(spool *list) {
    begin_taking(list);
    return !list->job->failed && (take_tail(list) || (list->start < list->end && take_from_file(list, true)));
}
