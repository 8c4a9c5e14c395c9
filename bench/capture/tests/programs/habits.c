/* Programs that spend their time in different ways, for the estimate of CPU time. */
#include "bench/capture/tests/programs/scenario.h"

#include <fcntl.h>
#include <pthread.h>
#include <stdint.h>
#include <unistd.h>

enum { THREADS = 4 };

static __thread uint64_t bits = 1;

static uint64_t next_random(void) {
    bits = bits * 6364136223846793005U + 1442695040888963407U;
    return bits >> 33;
}

static void compute(long steps) {
    static __thread volatile uint64_t sum;
    uint64_t mixed = sum;
    for (long i = 0; i < steps; i++) mixed = (mixed ^ mixed >> 29) * 0x9e3779b97f4a7c15U + 1;
    sum = mixed;
}

static void pairs(void) {
    for (int i = 0; i < 20000000; i++) free(block_of(40));
}

static void **tree_build(int depth) {
    void **top = block_of(32);
    top[0] = depth ? tree_build(depth - 1) : NULL;
    top[1] = depth ? tree_build(depth - 1) : NULL;
    return top;
}

static void tree_free(void **top) {
    if (!top) return;
    tree_free(top[0]);
    tree_free(top[1]);
    free(top);
}

static void trees(void) {
    for (int i = 0; i < 50; i++) tree_free(tree_build(16));
}

static void grow(void) {
    tree_build(21);
}

static void replace_at_random(size_t live, long steps, long work) {
    void **table = calloc(live, sizeof *table);
    REQUIRE(table);
    for (long i = 0; i < steps; i++) {
        void **slot = &table[next_random() % live];
        free(*slot);
        *slot = memset(block_of(16 + next_random() % 200), 1, 16);
        compute(work);
    }
    free(table);
}

static void scattered(void) {
    replace_at_random(200000, 3000000, 0);
}

static void mixed(void) {
    replace_at_random(20000, 1500000, 100);
}

static void computing(void) {
    replace_at_random(100, 2000, 80000);
}

static void in_threads(void *(*work)(void *)) {
    pthread_t threads[THREADS];
    for (int i = 0; i < THREADS; i++) REQUIRE(pthread_create(&threads[i], NULL, work, NULL) == 0);
    for (int i = 0; i < THREADS; i++) pthread_join(threads[i], NULL);
}

static void *allocate_much(void *unused) {
    replace_at_random(1000, 2000000, 0);
    return unused;
}

static void *compute_much(void *unused) {
    replace_at_random(1000, 200000, 250);
    return unused;
}

static void threads(void) {
    in_threads(allocate_much);
}

static void computing_threads(void) {
    in_threads(compute_much);
}

static void system_calls(void) {
    const int zeros = open("/dev/zero", O_RDONLY);
    for (int i = 0; i < 800000; i++) {
        void *buffer = block_of(512);
        REQUIRE(read(zeros, buffer, 512) == 512);
        free(buffer);
    }
}

static void buffers(void) {
    for (int i = 0; i < 20000; i++) {
        const size_t size = 1000 + next_random() % 600000;
        free(memset(block_of(size), i, size));
    }
}

static void appending(void) {
    for (int i = 0; i < 3000; i++) {
        char *text = NULL;
        for (size_t length = 0; length < 8000; length += 16) {
            text = realloc(text, length + 16);
            REQUIRE(text);
            memset(text + length, 'a', 16);
        }
        free(text);
    }
}

static void shrinking(void) {
    static char *volatile kept;
    for (int i = 0; i < 20000; i++) kept = realloc(memset(block_of(1 << 20), 1, 1), 32);
    REQUIRE(kept);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"pairs", pairs},
        {"trees", trees},
        {"grow", grow},
        {"scattered", scattered},
        {"mixed", mixed},
        {"computing", computing},
        {"threads", threads},
        {"computing-threads", computing_threads},
        {"system-calls", system_calls},
        {"buffers", buffers},
        {"appending", appending},
        {"shrinking", shrinking},
        {0},
    };
    return scenario_main(scenarios, argc, argv);
}
