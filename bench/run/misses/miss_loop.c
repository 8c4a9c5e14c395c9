#include "bench/run/misses/miss_loop.h"

#include <sys/mman.h>

/* The least also covers a last level that sysfs does not list, as on many Arm servers. */
enum { LEAST_BYTES = 128 << 20 };

bool miss_loop_open(miss_loop *loop, uint64_t last_level_bytes) {
    const size_t bytes = 2 * last_level_bytes > LEAST_BYTES ? 2 * last_level_bytes : LEAST_BYTES;
    char *memory =
        mmap(NULL, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_POPULATE, -1, 0);
    *loop = (miss_loop){0};
    if (memory == MAP_FAILED) return false;
    *loop = (miss_loop){memory, bytes, random_seeded(1)};
    return true;
}

/* In an order that no prefetcher follows, and another each time. */
void miss_loop_run(miss_loop *loop) {
    volatile char *memory = loop->memory;
    const size_t lines = loop->bytes / MISS_LOOP_LINE_BYTES;
    for (size_t i = 0; memory && i < MISS_LOOP_ACCESSES; i++) {
        memory[random_below(&loop->random, lines) * MISS_LOOP_LINE_BYTES] = 1;
        (void)memory[random_below(&loop->random, lines) * MISS_LOOP_LINE_BYTES];
    }
}

void miss_loop_close(miss_loop *loop) {
    if (loop->memory) munmap(loop->memory, loop->bytes);
    *loop = (miss_loop){0};
}
