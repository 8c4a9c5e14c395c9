#include "workloads/containers/array.h"

#include <string.h>

void *array_grow(void *items, size_t *capacity, size_t wanted, size_t item_bytes) {
    const size_t roomy = *capacity + *capacity / 2 + 8;
    const size_t chosen = wanted > roomy ? wanted : roomy;
    void *grown = reallocarray(items, chosen, item_bytes);
    if (!grown) return items;
    *capacity = chosen;
    return grown;
}

void array_set_count(void *items, size_t *count, size_t wanted, size_t item_bytes) {
    if (wanted > *count) memset((char *)items + *count * item_bytes, 0, (wanted - *count) * item_bytes);
    *count = wanted;
}
