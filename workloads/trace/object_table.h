/* A nonzero word for each live object, in memory that follows how many are live.
 *
 * Objects born together tend to be used together, which a hash table would turn into cache misses. So the
 * words stand in order of birth, in chunks. A chunk is packed again whenever half its words are dead, and its
 * last few go to a hash table. */
#ifndef WORKLOADS_TRACE_OBJECT_TABLE_H
#define WORKLOADS_TRACE_OBJECT_TABLE_H

#include "workloads/containers/array.h"
#include "workloads/containers/int_map.h"
#include "workloads/trace/event.h"

enum { CHUNK_GROUPS = 64, GROUP_OBJECTS = 64, CHUNK_OBJECTS = CHUNK_GROUPS * GROUP_OBJECTS };

typedef struct object_chunk {
    uint64_t held[CHUNK_GROUPS];  /* a bit for each object that has a word, though it may have died since */
    uint16_t first[CHUNK_GROUPS]; /* the index of the group's first word */
    uint32_t word_count, live_count;
    uint64_t words[];
} object_chunk;

/* All zeros is an empty one. */
typedef struct object_table {
    ARRAY(object_chunk *) chunks; /* null for one whose objects are dead or stragglers */
    int_map stragglers;
} object_table;

/* Null, or a word that is 0, unless the object is live. */
static inline uint64_t *object_table_find(const object_table *table, trace_object object) {
    if (object / CHUNK_OBJECTS >= table->chunks.count) return NULL;
    object_chunk *chunk = table->chunks.items[object / CHUNK_OBJECTS];
    if (!chunk) return int_map_find(&table->stragglers, object);
    const size_t group = object / GROUP_OBJECTS % CHUNK_GROUPS;
    const uint64_t up_to_object = chunk->held[group] << (GROUP_OBJECTS - 1 - object % GROUP_OBJECTS);
    if (up_to_object >> (GROUP_OBJECTS - 1) == 0) return NULL;
    return &chunk->words[chunk->first[group] + __builtin_popcountll(up_to_object) - 1];
}

/* 0 unless the object is live. */
static inline uint64_t object_table_get(const object_table *table, trace_object object) {
    const uint64_t *word = object_table_find(table, object);
    return word ? *word : 0;
}

/* For the two below. */
bool object_table_extend(object_table *table);
void object_table_repack(object_table *table, size_t index);

/* Objects come in order of birth, from 1. False when memory runs out. */
static inline bool object_table_add(object_table *table, trace_object object, uint64_t word) {
    if (object / CHUNK_OBJECTS >= table->chunks.count && !object_table_extend(table)) return false;
    object_chunk *chunk = array_last(&table->chunks);
    chunk->words[object % CHUNK_OBJECTS] = word;
    chunk->live_count++;
    return true;
}

/* Returns its word, or 0 if it was not live. */
static inline uint64_t object_table_remove(object_table *table, trace_object object) {
    uint64_t *place = object_table_find(table, object);
    const uint64_t word = place ? *place : 0;
    if (word == 0) return 0;
    *place = 0;
    const size_t index = object / CHUNK_OBJECTS;
    object_chunk *chunk = table->chunks.items[index];
    if (!chunk)
        int_map_remove(&table->stragglers, object, NULL);
    else if (--chunk->live_count * 2 < chunk->word_count && index + 1 < table->chunks.count)
        object_table_repack(table, index);
    return word;
}

void object_table_free(object_table *table);

#endif
