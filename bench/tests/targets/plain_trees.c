/* gcbench and binary-trees as a C programmer would write them, with no part of gclab: what the collectors'
 * throughput is measured against. It uses the malloc that it is linked with or, given WITH_LIBGC, libgc.
 *
 * usage: plain-trees gcbench|binary-trees DEPTH HEAP_BYTES      prints its CPU time in ns and its objects */
#include <inttypes.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { ARRAY_DOUBLES = 500000, SHALLOWEST = 4 };

typedef struct tree {
    struct tree *children[2];
    int32_t data[]; /* two in gcbench, none in binary-trees */
} tree;

#ifdef WITH_LIBGC
#include <gc/gc.h>
enum { FREES = false };
#define ALLOCATE GC_malloc
#define ALLOCATE_PLAIN_DATA GC_malloc_atomic

static void fix_heap(size_t bytes) {
    GC_set_all_interior_pointers(0);
    GC_INIT();
    GC_expand_hp(bytes - GC_get_heap_size());
    GC_set_max_heap_size(bytes);
    GC_set_max_retries(2);
}
#else
enum { FREES = true };
#define ALLOCATE malloc
#define ALLOCATE_PLAIN_DATA malloc

static void fix_heap(size_t bytes) {
    (void)bytes;
}
#endif

static uint64_t objects;

static void require(bool holds, const char *complaint) {
    if (holds) return;
    fprintf(stderr, "plain-trees: %s\n", complaint);
    exit(1);
}

static inline tree *join(tree *left, tree *right, bool has_data) {
    tree *node = ALLOCATE(sizeof *node + (has_data ? 2 * sizeof *node->data : 0));
    require(node, "out of memory");
    objects++;
    node->children[0] = left;
    node->children[1] = right;
    if (has_data) node->data[0] = node->data[1] = 0;
    return node;
}

static tree *bare_bottom_up(int depth) {
    if (!depth) return join(NULL, NULL, false);
    tree *left = bare_bottom_up(depth - 1);
    return join(left, bare_bottom_up(depth - 1), false);
}

static tree *bottom_up(int depth) {
    if (!depth) return join(NULL, NULL, true);
    tree *left = bottom_up(depth - 1);
    return join(left, bottom_up(depth - 1), true);
}

static void grow(tree *node, int depth) {
    if (!depth) return;
    node->children[0] = join(NULL, NULL, true);
    node->children[1] = join(NULL, NULL, true);
    grow(node->children[0], depth - 1);
    grow(node->children[1], depth - 1);
}

static tree *top_down(int depth) {
    tree *root = join(NULL, NULL, true);
    grow(root, depth);
    return root;
}

static void release(tree *node) {
    if (node->children[0]) {
        release(node->children[0]);
        release(node->children[1]);
    }
    free(node);
}

static uint64_t nodes_at(int depth) {
    return (UINT64_C(2) << depth) - 1;
}

static uint64_t nodes_in(const tree *node) {
    return node->children[0] ? 1 + nodes_in(node->children[0]) + nodes_in(node->children[1]) : 1;
}

/* In a frame of its own, where libgc finds no pointer to the last tree. */
__attribute__((noinline)) static void pass(tree *(*build)(int), int depth, bool walks) {
    tree *root = build(depth);
    __asm__ volatile("" : : "r"(root) : "memory");
    require(!walks || nodes_in(root) == nodes_at(depth), "a tree lost nodes");
    if (FREES) release(root);
}

/* Where they stay reachable to the end, for libgc and for a leak checker. */
static tree *volatile kept_tree;
static double *volatile kept_array;

static void gcbench(int depth) {
    pass(bottom_up, depth + 2, false);
    kept_tree = top_down(depth);
    double *array = kept_array = ALLOCATE_PLAIN_DATA(ARRAY_DOUBLES * sizeof *array);
    require(array, "out of memory");
    objects++;
    for (int i = 0; i < ARRAY_DOUBLES / 2; i++) array[i] = 1.0 / (i + 1);
    for (int passing = SHALLOWEST; passing <= depth; passing += 2) {
        const uint64_t rounds = 2 * nodes_at(depth + 2) / nodes_at(passing);
        for (uint64_t i = 0; i < 2 * rounds; i++) pass(i < rounds ? top_down : bottom_up, passing, false);
    }
}

static void binary_trees(int depth) {
    pass(bare_bottom_up, depth + 1, true);
    kept_tree = bare_bottom_up(depth);
    for (int passing = SHALLOWEST; passing <= depth; passing += 2)
        for (uint64_t i = 0; i < UINT64_C(1) << (depth - passing + SHALLOWEST); i++)
            pass(bare_bottom_up, passing, true);
}

static int64_t cpu_ns(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

int main(int count, char **arguments) {
    require(count == 4, "usage: plain-trees gcbench|binary-trees DEPTH HEAP_BYTES");
    const int depth = (int)strtol(arguments[2], NULL, 10);
    require(depth >= SHALLOWEST && depth <= 28, "the depth is from 4 to 28");
    fix_heap(strtoull(arguments[3], NULL, 10));
    const int64_t start = cpu_ns();
    (strcmp(arguments[1], "gcbench") == 0 ? gcbench : binary_trees)(depth);
    require(nodes_in(kept_tree) == nodes_at(depth), "the kept tree lost nodes");
    printf("%" PRId64 " %" PRIu64 "\n", cpu_ns() - start, objects);
    return 0;
}
