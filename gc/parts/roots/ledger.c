/* Under counting, a copy of the roots of frames that may be abandoned: by the time that a program catches, or
 * removes a coroutine, their own memory may hold anything.
 *
 * Invariant: from the first gc_frames_save or gc_coroutine_add on, each root of a frame pushed since has an
 * entry that holds its value, and lies no lower than `watched_from`. A coroutine's entries are in the order
 * of its frames. Like the C stack that it mirrors, the ledger is outside the budget, and running out of
 * memory for it stops the program. */
#include "gc/core/plan.h"

#include <stdio.h>
#include <stdlib.h>

typedef struct gc_entry {
    struct gc_entry *older, *next_in_bucket;
    const gc_root *root;
    gc_value value;
} gc_entry;

typedef struct gc_ledger {
    gc_entry **buckets, *spare;
    size_t count;
    unsigned bucket_bits;
} gc_ledger;

enum { FIRST_BUCKET_BITS = 8 };

__attribute__((weak)) void __lsan_ignore_object(const void *object);

static void *allocate(size_t count, size_t bytes) {
    void *memory = calloc(count, bytes);
    if (memory) return memory;
    fputs("gclab: out of memory for the record of frames\n", stderr);
    abort();
}

static size_t bucket_count(const gc_ledger *ledger) {
    return (size_t)1 << ledger->bucket_bits;
}

static gc_entry **bucket_of(const gc_ledger *ledger, const gc_root *root) {
    return &ledger->buckets[(uintptr_t)root * UINT64_C(0x9e3779b97f4a7c15) >> (64 - ledger->bucket_bits)];
}

static void file(gc_ledger *ledger, gc_entry *entry) {
    gc_entry **bucket = bucket_of(ledger, entry->root);
    entry->next_in_bucket = *bucket;
    *bucket = entry;
}

static void double_buckets(gc_ledger *ledger) {
    gc_entry **old = ledger->buckets;
    const size_t old_count = bucket_count(ledger);
    ledger->bucket_bits++;
    ledger->buckets = allocate(bucket_count(ledger), sizeof(gc_entry *));
    for (size_t i = 0; i < old_count; i++) {
        for (gc_entry *entry = old[i], *next; entry; entry = next) {
            next = entry->next_in_bucket;
            file(ledger, entry);
        }
    }
    free(old);
}

void gc_ledger_open(gc_mutator_roots *own) {
    GC_ASSERT(!own->ledger);
    own->ledger = allocate(1, sizeof *own->ledger);
    /* LeakSanitizer does not look into a mutator, and a program may exit without destroying its heap. */
    if (__lsan_ignore_object) __lsan_ignore_object(own->ledger);
    own->ledger->bucket_bits = FIRST_BUCKET_BITS;
    own->ledger->buckets = allocate(bucket_count(own->ledger), sizeof(gc_entry *));
}

static void free_all(gc_entry *entry) {
    for (gc_entry *next; entry; entry = next) {
        next = entry->next_in_bucket;
        free(entry);
    }
}

void gc_ledger_close(gc_mutator_roots *own) {
    gc_ledger *ledger = own->ledger;
    if (!ledger) return;
    for (size_t i = 0; i < bucket_count(ledger); i++) free_all(ledger->buckets[i]);
    free_all(ledger->spare);
    free(ledger->buckets);
    free(ledger);
    own->ledger = NULL;
}

/* The roots are not null yet. */
/* NOLINTNEXTLINE(readability-non-const-parameter): const would tell the compiler that they are read. */
void gc_ledger_enter(gc_mutator_roots *own, gc_root *roots, uint64_t map) {
    gc_ledger *ledger = own->ledger;
    for (; map; map &= map - 1) {
        if (++ledger->count > bucket_count(ledger)) double_buckets(ledger);
        gc_entry *entry = ledger->spare ? ledger->spare : allocate(1, sizeof *entry);
        ledger->spare = entry->next_in_bucket;
        *entry = (gc_entry){.older = own->running->entries, .root = &roots[gc_lowest_bit(map)]};
        file(ledger, entry);
        own->running->entries = entry;
        own->running->entry_count++;
        if ((uintptr_t)entry->root < own->watched_from) gc_roots_watch_from(own, (uintptr_t)entry->root);
    }
}

gc_value gc_ledger_take(gc_mutator_roots *own, gc_coroutine *coroutine) {
    gc_ledger *ledger = own->ledger;
    gc_entry *entry = coroutine->entries;
    GC_ASSERT(coroutine->entry_count > 0 && ledger->count >= coroutine->entry_count);
    coroutine->entries = entry->older;
    coroutine->entry_count--;
    gc_entry **link = bucket_of(ledger, entry->root);
    while (*link != entry) link = &(*link)->next_in_bucket;
    *link = entry->next_in_bucket;
    entry->next_in_bucket = ledger->spare;
    ledger->spare = entry;
    if (--ledger->count == 0) gc_roots_watch_from(own, UINTPTR_MAX);
    return entry->value;
}

/* A frame that is older than the ledger has no entries, and nor has any below it. */
void gc_ledger_leave(gc_mutator_roots *own, const gc_root *roots, uint64_t map) {
    for (; map && own->running->entries; map &= map - 1) {
        const gc_entry *entry = own->running->entries;
        GC_ASSERT((size_t)(entry->root - roots) < GC_FRAME_MAX_ROOTS &&
                  entry->root->word == entry->value.bits);
        gc_ledger_take(own, own->running);
    }
}

void gc_ledger_write(gc_mutator_roots *own, const gc_root *root, gc_value value) {
    for (gc_entry *entry = *bucket_of(own->ledger, root); entry; entry = entry->next_in_bucket)
        if (entry->root == root) entry->value = value;
}
