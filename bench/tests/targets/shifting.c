/* usage: shifting MIB
 * A program to capture, which moves about MIB mebibytes from one kind of memory to another: small objects, of
 * which a scattered few stay; buffers; and a block that realloc grows, with a small one pinned after each
 * step. */
#include <stdlib.h>

enum { ROUNDS = 2, NODE_BYTES = 1000, KEPT_SHARE = 64, BUFFER_BYTES = 40000, PIN_BYTES = 20000 };

typedef struct link {
    struct link *next;
} link;

static void *or_exit(void *memory) {
    if (!memory) exit(EXIT_FAILURE);
    return memory;
}

static void push(link **list, size_t bytes) {
    link *made = or_exit(calloc(1, bytes));
    made->next = *list;
    *list = made;
}

static void free_all(link **list) {
    for (link *next; *list; *list = next) {
        next = (*list)->next;
        free(*list);
    }
}

int main(int argc, char **argv) {
    if (argc != 2) return EXIT_FAILURE;
    const size_t bytes = strtoul(argv[1], NULL, 10) << 20;
    unsigned short random_state[3] = {0};
    link *list = NULL, *kept = NULL;
    for (int round = 0; round < ROUNDS; round++) {
        for (size_t i = 0; i < bytes / NODE_BYTES; i++)
            push(nrand48(random_state) % KEPT_SHARE ? &list : &kept, NODE_BYTES);
        free_all(&list);
        for (size_t taken = 0, size; taken < bytes; taken += size) {
            size = BUFFER_BYTES + (size_t)nrand48(random_state) % BUFFER_BYTES;
            push(&list, size);
        }
        free_all(&list);
        free_all(&kept);
        void *block = NULL;
        for (size_t size = PIN_BYTES; size < bytes / 2; size += size / 4) {
            block = or_exit(realloc(block, size));
            push(&list, PIN_BYTES);
        }
        free(block);
        free_all(&list);
    }
    return EXIT_SUCCESS;
}
