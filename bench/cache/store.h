/* The cache's folder: files under 64-bit keys, within a bound on their bytes. It needs no lock, since a file
 * appears whole by a rename and is never changed; whoever has one open keeps it when it is removed. */
#ifndef BENCH_CACHE_STORE_H
#define BENCH_CACHE_STORE_H

#include <gclab/error.h>

#include <stddef.h>
#include <stdint.h>

typedef struct cache_store {
    char *folder;   /* null if the user has no home; it need not exist */
    uint64_t bound; /* 0 if the cache is switched off */
} cache_store;

/* The files of one key are removed together, those that were longest unused first. */
typedef struct cache_key {
    uint64_t bits;
} cache_key;

typedef enum cache_kind {
    /* Of a compiled trace. */
    CACHE_PROGRAM,
    CACHE_SEAL,
    CACHE_SOURCE,
    CACHE_START,
    /* Of a user's program. */
    CACHE_EXECUTABLE,
    CACHE_INPUTS,
    CACHE_FACTS,
    CACHE_KIND_COUNT,
} cache_kind;

typedef struct cache_usage {
    uint64_t programs, executables, bytes;
} cache_usage;

/* From the environment. It fails only if a variable of ours makes no sense. */
bool cache_store_find(cache_store *store, gc_error *error);
void cache_store_free(cache_store *store);

/* Returns a descriptor for reading, or -1. It counts as a use. */
int cache_store_open(const cache_store *store, cache_key key, cache_kind kind);

/* A small record, with a checksum. Reading fails, and may spoil `record`, unless a sound one is there. */
bool cache_store_read(const cache_store *store, cache_key key, cache_kind kind, void *record, size_t bytes);
void cache_store_write(const cache_store *store, cache_key key, cache_kind kind, const void *record,
                       size_t bytes);

/* Copies a file in, after making room. Returns 0 or an errno, which is E2BIG for one larger than the bound.
 */
int cache_store_copy(const cache_store *store, cache_key key, cache_kind kind, int descriptor);

/* Removes files until the rest take no more than `bytes`, and says what is left. Files that are not the
 * cache's are neither counted nor removed. It fails if the folder cannot be read, or a file removed. */
bool cache_store_trim(const cache_store *store, uint64_t bytes, cache_usage *left, gc_error *error);

#endif
