/* usage: churn OBJECTS LIVE
 * Allocates about OBJECTS small blocks, with about LIVE of them alive: a table of short lists, each replaced
 * at random. */
#include "bench/capture/tests/programs/scenario.h"

#include <stdint.h>

enum { LIST_LENGTH = 8 };

typedef struct link {
    struct link *next;
} link;

static void replace(link **list, uint64_t bits) {
    for (link *next; *list; *list = next) {
        next = (*list)->next;
        free(*list);
    }
    for (int i = 0; i < LIST_LENGTH; i++, bits >>= 2) {
        link *first = (link *)block_of(24 + bits % 4 * 16);
        first->next = *list;
        *list = first;
    }
}

int main(int argc, char **argv) {
    REQUIRE(argc == 3);
    const uint64_t lists = strtoull(argv[1], NULL, 10) / LIST_LENGTH;
    const uint64_t live_lists = strtoull(argv[2], NULL, 10) / LIST_LENGTH;
    REQUIRE(live_lists > 0);
    link **table = memset(block_of(live_lists * sizeof(link *)), 0, live_lists * sizeof(link *));
    uint64_t bits = 1;
    for (uint64_t i = 0; i < lists; i++) {
        bits = bits * 6364136223846793005U + 1442695040888963407U;
        replace(&table[i < live_lists ? i : (bits >> 32) % live_lists], bits >> 16);
    }
    return 0;
}
