/* A growable array of any type. All zeros is an empty one:
 *
 *     ARRAY(int) numbers = {0};
 *     if (!array_push(&numbers, 7)) return out_of_memory();
 *
 * What can grow it is false when memory runs out, and leaves it as it was. The macros evaluate `array` more
 * than once. */
#ifndef WORKLOADS_CONTAINERS_ARRAY_H
#define WORKLOADS_CONTAINERS_ARRAY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdlib.h>

#define ARRAY(type)                                                                                          \
    struct {                                                                                                 \
        type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }

/* The size of an item, spelled so that an array of pointers does not look like a mistake to a linter. */
#define ARRAY_ITEM_BYTES(array) sizeof(__typeof__(*(array)->items))

/* Makes room for `wanted` items in all. */
#define array_reserve(array, wanted)                                                                         \
    __extension__({                                                                                          \
        const size_t array_wanted = (wanted);                                                                \
        if (array_wanted > (array)->capacity)                                                                \
            (array)->items =                                                                                 \
                array_grow((array)->items, &(array)->capacity, array_wanted, ARRAY_ITEM_BYTES(array));       \
        array_wanted <= (array)->capacity;                                                                   \
    })

/* The item is evaluated after the array has grown, and before `count` does. */
#define array_push(array, ...)                                                                               \
    (array_reserve((array), (array)->count + 1) &&                                                           \
     ((array)->items[(array)->count] = (__VA_ARGS__), (array)->count++, true))

/* Sets `count`. New items are zero. */
#define array_resize(array, wanted)                                                                          \
    __extension__({                                                                                          \
        const size_t array_count = (wanted);                                                                 \
        const bool array_fits = array_reserve((array), array_count);                                         \
        if (array_fits)                                                                                      \
            array_set_count((array)->items, &(array)->count, array_count, ARRAY_ITEM_BYTES(array));          \
        array_fits;                                                                                          \
    })

#define array_last(array) ((array)->items[(array)->count - 1])
#define array_pop(array) ((array)->items[--(array)->count])
#define array_free(array)                                                                                    \
    (free((array)->items), (array)->items = NULL, (void)((array)->count = (array)->capacity = 0))

/* For the macros. On failure array_grow returns `items` and leaves `capacity`. */
void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes);
void array_set_count(void *items, size_t *count, size_t wanted, size_t item_bytes);

#endif
