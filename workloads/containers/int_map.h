/* A hash map from any 64-bit integer to another. All zeros is an empty one. A pointer to a value holds until
 * the next insertion or removal. */
#ifndef WORKLOADS_CONTAINERS_INT_MAP_H
#define WORKLOADS_CONTAINERS_INT_MAP_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

typedef struct int_map_entry {
    uint64_t key, value;
} int_map_entry;

typedef struct int_map {
    size_t count;
    /* Key 0 marks a vacant entry, so its own value stands in an extra one after the others. */
    int_map_entry *entries;
    size_t capacity;
    bool has_zero;
} int_map;

/* Null if the key is absent. */
uint64_t *int_map_find(const int_map *map, uint64_t key);

/* The key's value, which starts as 0 if the key is new. Null when memory runs out. */
uint64_t *int_map_insert(int_map *map, uint64_t key);

/* False when memory runs out. */
bool int_map_put(int_map *map, uint64_t key, uint64_t value);

/* False if the key is absent. `value` may be null. */
bool int_map_remove(int_map *map, uint64_t key, uint64_t *value);

/* Visits every entry, in an order that is the same on every run: start `cursor` at 0. */
bool int_map_next(const int_map *map, size_t *cursor, int_map_entry *entry);

/* Leaves an empty map. */
void int_map_free(int_map *map);

#endif
