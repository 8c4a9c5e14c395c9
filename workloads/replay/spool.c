/* A block in the file is its length, a tag byte for each step, the steps' members without their leading zero
 * bytes, and the length again. An object is given by how it differs from the one before. */
#include "workloads/replay/spool.h"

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

enum {
    PACKED_BYTES = SPOOL_BLOCK_STEPS * (1 + sizeof(step)) + 2 * sizeof(block_length) + sizeof(uint64_t),
    GIVE_BACK_BYTES = 16 << 20,
    /* A tag has the head's width, less one, and those of the two others, which are 0, 1, 2, 3 or 4. */
    OBJECT_WIDTHS = 5,
    HEAD_WIDTH_BITS = 3,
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
    list->steps = compilation_table(job, SPOOL_BLOCK_STEPS, sizeof(step));
    list->tail = compilation_table(job, SPOOL_BLOCK_STEPS, sizeof(step));
    list->packed = compilation_table(job, PACKED_BYTES, 1);
    return !job->failed;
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

GC_INLINE unsigned width_of(uint32_t value) {
    return (unsigned)(70 - __builtin_clzll((uint64_t)value << 1 | 1)) / CHAR_BIT;
}

GC_INLINE uint8_t *put_member(uint8_t *at, uint64_t value, unsigned width) {
    value = htole64(value);
    memcpy(at, &value, sizeof value);
    return at + width;
}

static size_t pack(const step *steps, uint8_t *packed) {
    uint8_t *tags = packed + sizeof(block_length), *at = tags + SPOOL_BLOCK_STEPS;
    uint32_t last_object = 0;
    for (size_t i = 0; i < SPOOL_BLOCK_STEPS; i++) {
        const step s = steps[i];
        const uint32_t change = s.object ^ last_object;
        last_object = s.object;
        const unsigned head = (unsigned)(63 ^ __builtin_clzll(s.head | 1)) / CHAR_BIT;
        const unsigned object = width_of(change), other = width_of(s.other);
        tags[i] = (uint8_t)((object * OBJECT_WIDTHS + other) << HEAD_WIDTH_BITS | head);
        at = put_member(put_member(put_member(at, s.head, head + 1), change, object), s.other, other);
    }
    const block_length length = (block_length)((size_t)(at - packed) + sizeof length);
    memcpy(packed, &length, sizeof length);
    memcpy(at, &length, sizeof length);
    return length;
}

typedef struct tag_meaning {
    uint64_t head_mask;
    uint32_t object_mask, other_mask;
    uint8_t object_at, other_at, bytes;
} tag_meaning;

#define WIDTH_MASK(width) ((UINT64_C(1) << (width)*4 << (width)*4) - 1)
#define TAG(head, object, other)                                                                             \
    {                                                                                                        \
        WIDTH_MASK(head), WIDTH_MASK(object), WIDTH_MASK(other), (head), (head) + (object),                  \
            (head) + (object) + (other)                                                                      \
    }
#define TAGS_OF_HEADS(object, other)                                                                         \
    TAG(1, object, other), TAG(2, object, other), TAG(3, object, other), TAG(4, object, other),              \
        TAG(5, object, other), TAG(6, object, other), TAG(7, object, other), TAG(8, object, other)
#define TAGS_OF_OTHERS(object)                                                                               \
    TAGS_OF_HEADS(object, 0), TAGS_OF_HEADS(object, 1), TAGS_OF_HEADS(object, 2), TAGS_OF_HEADS(object, 3),  \
        TAGS_OF_HEADS(object, 4)

static const tag_meaning tag_meanings[UINT8_MAX + 1] = {
    TAGS_OF_OTHERS(0), TAGS_OF_OTHERS(1), TAGS_OF_OTHERS(2), TAGS_OF_OTHERS(3), TAGS_OF_OTHERS(4)};

GC_INLINE uint64_t member_at(const uint8_t *at) {
    uint64_t value;
    memcpy(&value, at, sizeof value);
    return le64toh(value);
}

static void unpack(const uint8_t *packed, step *steps) {
    const uint8_t *tags = packed + sizeof(block_length), *at = tags + SPOOL_BLOCK_STEPS;
    uint32_t object = 0;
    for (size_t i = 0; i < SPOOL_BLOCK_STEPS; i++) {
        const tag_meaning *tag = &tag_meanings[tags[i]];
        object ^= (uint32_t)member_at(at + tag->object_at) & tag->object_mask;
        steps[i] = (step){member_at(at) & tag->head_mask, object,
                          (uint32_t)member_at(at + tag->other_at) & tag->other_mask};
        at += tag->bytes;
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
