/* Live is what a walk from the roots reaches. Held is what the collector has not reclaimed: all else in its
 * pages is poison or zero, so a word that looks like a header, at an address that it holds, is an object.
 *
 * The verifier's walk keeps a table entry and a digest for each object, which is too slow to repeat for
 * hundreds of frames. This one keeps a bit. */
#include "gc/checked/heap_map.h"

#include "gc/parts/memory/os.h"

enum { CHUNK_BYTES = 256 * 1024, CHUNK_MARK_WORDS = CHUNK_BYTES / GC_WORD_BYTES / GC_BITS_PER_WORD };

/* An array with an item for each aligned piece of memory that is in use. */
typedef struct sparse_array {
    gc_address_table numbers; /* from 1 */
    gc_checker_array items;
    uintptr_t last_key;
    size_t last_index;
} sparse_array;

typedef struct waiter {
    gc_value value;
    size_t next; /* the number of another that waits for the same key, or 0 */
} waiter;

struct gc_heap_map {
    gc_heap *heap;
    size_t cell_bytes;
    sparse_array cells, marks;
    /* The live objects in the order of the walk, which no collection changes; and those of the walk before.
     */
    gc_checker_array live, earlier;
    size_t live_count, earlier_count;
    gc_address_table awaited; /* the keys of ephemerons that are not reached yet */
    gc_checker_array waiters;
    size_t waiter_count;
};

/* A new item is zeroed. */
static void *item_at(sparse_array *array, uintptr_t piece, size_t item_bytes) {
    const uintptr_t key = piece | 1;
    if (key != array->last_key) {
        gc_address_entry *entry = gc_address_table_put(&array->numbers, key);
        if (!entry->number) {
            entry->number = array->numbers.count;
            gc_checker_array_fit(&array->items, entry->number * item_bytes);
        }
        array->last_key = key;
        array->last_index = entry->number - 1;
    }
    return (char *)array->items.start + array->last_index * item_bytes;
}

static void release_sparse(sparse_array *array) {
    gc_address_table_release(&array->numbers);
    gc_checker_array_release(&array->items);
}

/* Adds a range's length, times each of `weights`, to the cells that it lies in. */
GC_INLINE void tally(gc_heap_map *map, uintptr_t start, size_t bytes, gc_film_bytes weights) {
    for (const uintptr_t end = start + bytes; start < end;) {
        const uintptr_t address = start & ~(map->cell_bytes - 1);
        const size_t part = gc_min(end, address + map->cell_bytes) - start;
        gc_film_cell *cell = item_at(&map->cells, address, sizeof *cell);
        cell->address = address;
        cell->bytes.copied += weights.copied * part;
        cell->bytes.live += weights.live * part;
        cell->bytes.held += weights.held * part;
        cell->bytes.claimed += weights.claimed * part;
        start += part;
    }
}

static size_t header_words(const gc_heap_map *map) {
    return gc_checker_of(map->heap)->headerless ? 0 : 1;
}

static size_t bytes_of(const gc_heap_map *map, gc_layout layout) {
    return gc_layout_standard_bytes(layout) - (1 - header_words(map)) * GC_WORD_BYTES;
}

static uint64_t *marks_around(gc_heap_map *map, gc_value reference) {
    return item_at(&map->marks, reference.bits / CHUNK_BYTES * CHUNK_BYTES,
                   CHUNK_MARK_WORDS * sizeof(uint64_t));
}

static size_t mark_index(gc_value reference) {
    return reference.bits % CHUNK_BYTES / GC_WORD_BYTES;
}

static void reach(gc_heap_map *map, gc_value value) {
    if (!gc_is_reference(value)) return;
    uint64_t *marks = marks_around(map, value);
    if (gc_bitmap_test(marks, mark_index(value))) return;
    gc_bitmap_set(marks, mark_index(value));
    gc_checker_array_fit(&map->live, (map->live_count + 1) * sizeof value);
    ((gc_value *)map->live.start)[map->live_count++] = value;
}

/* The collector's table of weak objects is no object of the program's, and comes and goes in collections. */
static void reach_root(void *context, const gc_root *root) {
    gc_heap_map *map = context;
    const gc_weak_objects *weak = &map->heap->weak;
    if ((uintptr_t)root - (uintptr_t)weak->table_roots >= sizeof weak->table_roots)
        reach(map, (gc_value){root->word});
}

static void scan_ephemeron(gc_heap_map *map, const gc_weak *fields) {
    if (gc_is_null(fields->key)) return;
    if (!gc_linked_plan.collector.abilities.weak_objects) reach(map, fields->key);
    if (gc_bitmap_test(marks_around(map, fields->key), mark_index(fields->key))) {
        reach(map, fields->value);
        return;
    }
    gc_address_entry *key = gc_address_table_put(&map->awaited, fields->key.bits);
    gc_checker_array_fit(&map->waiters, (map->waiter_count + 1) * sizeof(waiter));
    ((waiter *)map->waiters.start)[map->waiter_count++] = (waiter){fields->value, key->number};
    key->number = map->waiter_count;
}

static void scan(gc_heap_map *map, gc_value reference, gc_layout layout) {
    const gc_address_entry *key = gc_address_table_find(&map->awaited, reference.bits);
    const waiter *waiters = map->waiters.start;
    for (size_t number = key ? key->number : 0; number; number = waiters[number - 1].next)
        reach(map, waiters[number - 1].value);

    const gc_value *words = (const gc_value *)reference.bits + header_words(map);
    if (gc_layout_is_ephemeron(layout)) {
        scan_ephemeron(map, (const gc_weak *)words);
        return;
    }
    for (size_t word = 0, end = layout.map ? gc_layout_words(layout) : layout.values; word < end; word++)
        if (gc_layout_has_slot(layout, word)) reach(map, words[word]);
}

static void tally_live(gc_heap_map *map, bool finds_copies) {
    enum { FETCHED_AHEAD = 8 };
    const gc_checker_array spare = map->earlier;
    map->earlier = map->live;
    map->earlier_count = map->live_count;
    map->live = spare;
    map->live_count = map->waiter_count = 0;
    gc_address_table_clear(&map->awaited);
    if (map->marks.items.bytes) memset(map->marks.items.start, 0, map->marks.items.bytes);

    gc_walk_roots(map->heap, reach_root, map);
    for (size_t i = 0; i < map->live_count; i++) {
        const gc_value *live = map->live.start, *earlier = map->earlier.start, reference = live[i];
        if (i + FETCHED_AHEAD < map->live_count) __builtin_prefetch(gc_object_of(live[i + FETCHED_AHEAD]));
        gc_layout layout;
        /* Where frees are manual, a slot may go on holding what was freed. */
        if (!gc_checker_find_layout(map->heap, reference, &layout)) continue;
        const bool has_moved = finds_copies && i < map->earlier_count && earlier[i].bits != reference.bits;
        tally(map, reference.bits, bytes_of(map, layout), (gc_film_bytes){.live = 1, .copied = has_moved});
        scan(map, reference, layout);
    }
}

/* It passes over poisoned words, and those that a concurrent sweeper is poisoning. */
__attribute__((no_sanitize("address", "thread"), noinline)) static char *next_header(char *start,
                                                                                     const char *end) {
    while (start < end && !(((const gc_object *)start)->header & GC_HEADER_TAG)) start += GC_WORD_BYTES;
    return start;
}

static void tally_small_objects(gc_heap_map *map, char *start, const char *end) {
    while ((start = next_header(start, end)) < end) {
        gc_layout layout;
        const bool is_object = gc_checker_find_layout(map->heap, gc_reference_to(start), &layout);
        const size_t bytes = is_object ? gc_min(bytes_of(map, layout), (size_t)(end - start)) : GC_WORD_BYTES;
        if (is_object) tally(map, (uintptr_t)start, bytes, (gc_film_bytes){.held = 1});
        start += bytes;
    }
}

static void tally_region(gc_heap_map *map, const gc_region *region) {
    const size_t last = region->end_page;
    for (size_t first = 0, end; (first = gc_bitmap_find(region->claimed, first, last, true)) < last;
         first = end) {
        end = gc_bitmap_find(region->claimed, first, last, false);
        char *start = region->start + first * GC_PAGE_BYTES;
        const size_t bytes = (end - first) * GC_PAGE_BYTES;
        tally(map, (uintptr_t)start, bytes, (gc_film_bytes){.claimed = 1});
        if (region != map->heap->large.region) tally_small_objects(map, start, start + bytes);
    }
}

static void tally_held(gc_heap_map *map) {
    const gc_budget *budget = &map->heap->budget;
    for (size_t i = 0; i < budget->region_count; i++) tally_region(map, &budget->regions[i]);
    for (gc_large *large = NULL; (large = gc_large_space_next(&map->heap->large, large));)
        tally(map, (uintptr_t)gc_large_object(large), large->bytes, (gc_film_bytes){.held = 1});
}

gc_film_cells gc_heap_map_draw(gc_heap_map *map, bool finds_copies) {
    gc_film_cell *cells = map->cells.items.start;
    for (size_t i = 0; i < map->cells.numbers.count; i++)
        cells[i].bytes = gc_linked_plan.outside_allocator
                             ? (gc_film_bytes){.held = cells[i].bytes.held, .claimed = map->cell_bytes}
                             : (gc_film_bytes){0};
    if (!gc_linked_plan.outside_allocator) tally_held(map);
    tally_live(map, finds_copies);
    return (gc_film_cells){map->cells.items.start, map->cells.numbers.count};
}

void gc_heap_map_note_birth(gc_heap_map *map, gc_value object, gc_layout layout) {
    if (gc_linked_plan.outside_allocator)
        tally(map, object.bits, bytes_of(map, layout), (gc_film_bytes){.held = 1});
}

void gc_heap_map_note_free(gc_heap_map *map, gc_value object, gc_layout layout) {
    tally(map, object.bits, bytes_of(map, layout), (gc_film_bytes){.held = UINT64_MAX /* that is, -1 */});
}

gc_heap_map *gc_heap_map_open(gc_heap *heap, size_t cell_bytes) {
    gc_heap_map *map = gc_checker_reserve(sizeof *map);
    *map = (gc_heap_map){.heap = heap, .cell_bytes = cell_bytes};
    return map;
}

void gc_heap_map_close(gc_heap_map *map) {
    if (!map) return;
    release_sparse(&map->cells);
    release_sparse(&map->marks);
    gc_checker_array_release(&map->live);
    gc_checker_array_release(&map->earlier);
    gc_checker_array_release(&map->waiters);
    gc_address_table_release(&map->awaited);
    gc_os_release(map, sizeof *map);
}
