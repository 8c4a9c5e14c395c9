/* Programs whose graphs are known. */
#include "bench/capture/tests/programs/scenario.h"

#include <pthread.h>
#include <stdint.h>
#include <sys/mman.h>
#include <unistd.h>

static void small(void) {
    void **first = block_of(1000), **second = block_of(1008), **third = block_of(1016);
    first[0] = second;
    second[1] = first;
    first[2] = first;
    first[3] = (char *)third + 501;
    first[4] = (char *)second + 1008; /* just past its end */
    first[5] = &first;                /* not in the heap */
    first[6] = third;
    first[124] = third; /* the last word */
    churn();
    first[0] = third;
    first[6] = NULL;
    first[5] = NULL;
    churn();

    /* No scan sees these alive, and the child goes first. */
    void **parent = block_of(1024), **child = block_of(1032);
    parent[7] = child;
    const uintptr_t dangling = (uintptr_t)child;
    free(child);
    free(parent);
    block_of(1040)[0] = (void *)dangling;

    second[9] = realloc(memcpy(block_of(1048), &first, sizeof first), 1056);
    third[100] = second; /* only the scan at exit sees this */
}

/* A store that replaces a freed block must be seen though the new block could have the old one's address. */
static void replace(void) {
    void **holder = block_of(1000);
    holder[0] = NULL;
    for (int i = 0; i < 20; i++) {
        free(holder[0]);
        holder[0] = block_of(900000);
    }
}

static void grow(void) {
    enum { FIRST_BYTES = 4 << 20, STEPS = 20000 };
    void **holder = block_of(1000), **buffer = block_of(FIRST_BYTES);
    buffer[70000] = holder;
    holder[1] = buffer;
    churn();
    for (size_t step = 1; step <= STEPS; step++) {
        holder[1] = buffer = realloc(buffer, FIRST_BYTES + step * 8);
        REQUIRE(buffer && buffer[70000] == holder);
    }
}

static void guard_page(void) {
    const size_t page = (size_t)getpagesize();
    char *stack = aligned_alloc(page, 4 * page);
    REQUIRE(stack && mprotect(stack, page, PROT_NONE) == 0);
    block_of(1000)[0] = stack;
    churn();
    REQUIRE(mprotect(stack, page, PROT_READ | PROT_WRITE) == 0);
    free(stack);
    churn();
}

/* A large block is scanned as it is freed, and must not find an edge to a block that died before its birth.
 */
static void dangling_buffer(void) {
    void *gone = block_of(1000);
    const uintptr_t dangling = (uintptr_t)gone;
    free(gone);
    void **buffer = block_of(100000);
    buffer[0] = (void *)dangling;
    free(buffer);
}

/* Threads that allocate, resize and free blocks of all kinds, full of pointers that may dangle. */
static void *jumble_blocks(void *seed) {
    enum { BLOCKS = 64, STEPS = 20000 };
    static _Atomic uintptr_t shared[BLOCKS];
    unsigned bits = (unsigned)(uintptr_t)seed;
    struct {
        uintptr_t *words;
        size_t count;
    } own[BLOCKS] = {{0}};
    for (int step = 0; step < STEPS; step++) {
        const int index = rand_r(&bits) % BLOCKS, choice = rand_r(&bits) % 16;
        if (choice < 6) {
            free(own[index].words);
            own[index].words = NULL;
        }
        own[index].count =
            choice > 12 ? own[index].count + 1 : 1 + (size_t)rand_r(&bits) % (choice % 6 ? 40 : 40000);
        own[index].words = realloc(own[index].words, own[index].count * sizeof(uintptr_t));
        REQUIRE(own[index].words);
        shared[index] = (uintptr_t)own[index].words;
        own[index].words[(size_t)rand_r(&bits) % own[index].count] = shared[rand_r(&bits) % BLOCKS];
    }
    for (int index = 0; index < BLOCKS; index++) free(own[index].words);
    return NULL;
}

static void jumble(void) {
    pthread_t other;
    REQUIRE(pthread_create(&other, NULL, jumble_blocks, (void *)1) == 0);
    jumble_blocks((void *)2);
    pthread_join(other, NULL);
}

static void read_input(void) {
    void **holder = block_of(1000);
    holder[0] = block_of(1008);
    REQUIRE(read(STDIN_FILENO, holder[0], 1008) > 0);
    churn();
}

/* Each node's words point to other nodes or are null. Beside the heap is a model, which is printed at the
 * end as "source word target", by order of birth. */
enum { NODES = 3000, EDGES = 3, BIRTHS = 100000 };
static struct node {
    void **block;
    size_t words;
    int birth, incoming;
    struct node *edges[EDGES];
} nodes[NODES];

static size_t word_of(const struct node *source, size_t edge) {
    return edge * (source->words - 1) / (EDGES - 1);
}

static void point(struct node *source, size_t edge, struct node *target) {
    if (source->edges[edge]) source->edges[edge]->incoming--;
    if (target) target->incoming++;
    source->edges[edge] = target;
    source->block[word_of(source, edge)] = target ? target->block + (size_t)random() % target->words : NULL;
}

static void replace_node(struct node *node, int birth) {
    for (size_t edge = 0; node->block && edge < EDGES; edge++) point(node, edge, NULL);
    free(node->block);
    node->words = EDGES + (size_t)random() % (random() % 500 ? 30 : 200000);
    node->block = block_of(node->words * sizeof(void *));
    node->birth = birth;
}

static void random_graph(void) {
    for (int birth = 1; birth <= BIRTHS;) {
        struct node *node = &nodes[random() % NODES], *other = &nodes[random() % NODES];
        if (!node->incoming) replace_node(node, birth++);
        point(node, (size_t)random() % EDGES, other->block && random() % 3 == 0 ? other : NULL);
    }
    for (const struct node *node = nodes; node < nodes + NODES; node++)
        for (size_t edge = 0; edge < EDGES; edge++)
            if (node->edges[edge])
                printf("%d %zu %d\n", node->birth, word_of(node, edge), node->edges[edge]->birth);
}

/* For the benchmark: a tree of 1 GiB, whose twigs are then replaced at random for as many bytes again. */
typedef struct tree {
    struct tree *left, *right;
    long payload[6];
} tree;

static tree *tree_build(int depth) {
    tree *top = (tree *)block_of(sizeof *top);
    *top = (tree){.payload = {depth}};
    if (depth == 0) return top;
    top->left = tree_build(depth - 1);
    top->right = tree_build(depth - 1);
    return top;
}

static void tree_free(tree *top) {
    if (!top) return;
    tree_free(top->left);
    tree_free(top->right);
    free(top);
}

static void gigabyte(void) {
    enum { DEPTH = 23, TWIG_DEPTH = 5, REPLACEMENTS = 1 << 18 };
    tree *top = tree_build(DEPTH);
    for (int i = 0; i < REPLACEMENTS; i++) {
        tree **twig = &top;
        long path = random();
        for (int depth = DEPTH; depth > TWIG_DEPTH; depth--, path /= 2)
            twig = path % 2 ? &(*twig)->left : &(*twig)->right;
        tree_free(*twig);
        *twig = tree_build(TWIG_DEPTH);
    }
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"small", small},
        {"replace", replace},
        {"grow", grow},
        {"guard-page", guard_page},
        {"dangling-buffer", dangling_buffer},
        {"jumble", jumble},
        {"read-input", read_input},
        {"random", random_graph},
        {"gigabyte", gigabyte},
        {0},
    };
    return scenario_main(scenarios, argc, argv);
}
