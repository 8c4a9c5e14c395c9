/* Linear probing. Removal shifts entries back, so churn leaves no tombstones. */
#include "workloads/containers/int_map.h"

#include <stdlib.h>

enum { FIRST_CAPACITY = 16 };

/* The capacity salts the hash, or copying one map into a smaller one would pile the keys up. */
static size_t home(const int_map *map, uint64_t key) {
    uint64_t mixed = (key + map->capacity) * UINT64_C(0x9e3779b97f4a7c15);
    mixed = (mixed ^ mixed >> 32) * UINT64_C(0xd6e8feb86659fd93);
    return mixed >> (64 - __builtin_ctzll(map->capacity));
}

/* The entry that has the key, or the vacant one that would. */
static int_map_entry *probe(const int_map *map, uint64_t key) {
    if (key == 0) return &map->entries[map->capacity];
    size_t at = home(map, key);
    while (map->entries[at].key != key && map->entries[at].key != 0) at = (at + 1) & (map->capacity - 1);
    return &map->entries[at];
}

static int_map_entry *find_entry(const int_map *map, uint64_t key) {
    if (map->count == 0) return NULL;
    int_map_entry *entry = probe(map, key);
    return (key == 0 ? map->has_zero : entry->key == key) ? entry : NULL;
}

static bool grow(int_map *map) {
    int_map grown = *map;
    grown.capacity = map->capacity ? map->capacity * 2 : FIRST_CAPACITY;
    grown.entries = calloc(grown.capacity + 1, sizeof *grown.entries);
    if (!grown.entries) return false;
    int_map_entry entry;
    for (size_t cursor = 0; int_map_next(map, &cursor, &entry);) *probe(&grown, entry.key) = entry;
    free(map->entries);
    *map = grown;
    return true;
}

uint64_t *int_map_find(const int_map *map, uint64_t key) {
    int_map_entry *entry = find_entry(map, key);
    return entry ? &entry->value : NULL;
}

uint64_t *int_map_insert(int_map *map, uint64_t key) {
    if (map->count >= map->capacity / 4 * 3 && !grow(map)) return NULL;
    int_map_entry *entry = probe(map, key);
    if (key == 0 ? !map->has_zero : entry->key == 0) {
        *entry = (int_map_entry){.key = key};
        map->has_zero |= key == 0;
        map->count++;
    }
    return &entry->value;
}

bool int_map_put(int_map *map, uint64_t key, uint64_t value) {
    uint64_t *place = int_map_insert(map, key);
    if (place) *place = value;
    return place != NULL;
}

static void close_gap(int_map *map, size_t gap) {
    const size_t mask = map->capacity - 1;
    for (size_t at = (gap + 1) & mask; map->entries[at].key != 0; at = (at + 1) & mask) {
        const size_t from_home = (at - home(map, map->entries[at].key)) & mask;
        if (from_home < ((at - gap) & mask)) continue;
        map->entries[gap] = map->entries[at];
        gap = at;
    }
    map->entries[gap].key = 0;
}

bool int_map_remove(int_map *map, uint64_t key, uint64_t *value) {
    const int_map_entry *entry = find_entry(map, key);
    if (!entry) return false;
    if (value) *value = entry->value;
    map->count--;
    if (key == 0)
        map->has_zero = false;
    else
        close_gap(map, (size_t)(entry - map->entries));
    return true;
}

bool int_map_next(const int_map *map, size_t *cursor, int_map_entry *entry) {
    while (*cursor < map->capacity && map->entries[*cursor].key == 0) ++*cursor;
    if (*cursor >= map->capacity + map->has_zero) return false;
    *entry = map->entries[(*cursor)++];
    return true;
}

void int_map_free(int_map *map) {
    free(map->entries);
    *map = (int_map){0};
}
