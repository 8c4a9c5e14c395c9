/* Programs that treat their memory in unusual ways. */
#include "bench/capture/tests/programs/scenario.h"

#include <dlfcn.h>
#include <signal.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <unistd.h>

static char **arguments;

static void deep_binding(void) {
    void *plug_in = dlopen(arguments[2], RTLD_LAZY | RTLD_DEEPBIND);
    REQUIRE(plug_in);
    void *(*replace)(void *) = (void *(*)(void *))dlsym(plug_in, "plug_in_replace");
    free(replace(block_of(1000)));
    long (*guard_page)(void *) = (long (*)(void *))dlsym(plug_in, "plug_in_guard");
    REQUIRE(guard_page(valloc(2 * (size_t)getpagesize())) == 0);
}

static void guard(const char *way, char *start, size_t bytes) {
    if (strcmp(way, "mmap") == 0)
        REQUIRE(mmap(start, bytes, PROT_NONE, MAP_FIXED | MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) == start);
    if (strcmp(way, "empty-file") == 0)
        REQUIRE(mmap(start, bytes, PROT_READ, MAP_FIXED | MAP_SHARED, memfd_create("empty", 0), 0) == start);
    if (strcmp(way, "munmap") == 0) REQUIRE(munmap(start, bytes) == 0);
    if (strcmp(way, "pkey_mprotect") == 0) REQUIRE(pkey_mprotect(start, bytes, PROT_NONE, -1) == 0);
    if (strcmp(way, "syscall") == 0) REQUIRE(syscall(SYS_mprotect, start, bytes, PROT_NONE) == 0);
}

/* The rest of a guarded block is still scanned, and its memory can serve again. */
static void guarded(void) {
    const size_t page = (size_t)getpagesize();
    for (size_t pages = 2; pages <= 64; pages *= 32) {
        char *stack = aligned_alloc(page, pages * page);
        REQUIRE(stack);
        guard(arguments[2], stack, page);
        *(void **)(stack + page) = block_of(1000);
        churn();
        free(stack);
        churn();
        free(memset(aligned_alloc(page, pages * page), 1, pages * page));
    }
}

static void shrinking(void) {
    static char *volatile kept;
    for (int i = 0; i < 20; i++) {
        char *buffer = (char *)block_of((size_t)256 << 20);
        buffer[0] = buffer[100 << 20] = 1;
        buffer = realloc(buffer, 128 << 20);
        REQUIRE(buffer && buffer[100 << 20] == 1);
        kept = realloc(buffer, 32);
        REQUIRE(kept && kept[0] == 1);
    }
}

/* Each step is small enough to be made in place. What it cuts off comes back as zeros. */
static void shrinking_in_steps(void) {
    for (int i = 0; i < 8; i++) {
        const size_t whole = (size_t)128 << 20;
        char *buffer = calloc(1, whole);
        REQUIRE(buffer && buffer[whole - 1] == 0);
        buffer[whole - 1] = buffer[whole - whole / 20 + 1] = 1;
        buffer = realloc(realloc(buffer, whole - whole / 20), whole);
        REQUIRE(buffer && buffer[whole - 1] == 0 && buffer[whole - whole / 20 + 1] == 0);
        for (size_t size = whole; size > 100; size -= size / 20) {
            buffer = realloc(buffer, size);
            REQUIRE(buffer);
        }
        free(buffer);
    }
}

/* Blocks of every kind come back as zeros, whatever was in them. */
static void zeroed(void) {
    for (int round = 0; round < 8; round++)
        for (size_t size = 24; size < (4 << 20); size = size * 3 / 2) {
            char *block = calloc(1, size);
            REQUIRE(block && block[0] == 0 && memcmp(block, block + 1, size - 1) == 0);
            memset(block + size / 2 * (size_t)(round % 2), 1, size / 2);
            free(block);
        }
}

static void double_free(void) {
    void *volatile block = block_of(1000);
    free(block);
    free(block); /* NOLINT(clang-analyzer-unix.Malloc) */
}

static void double_free_and_crash(void) {
    double_free();
    raise(SIGKILL);
}

/* Reserves and then commits, as a virtual machine does. It stays long enough to be seen on a busy machine. */
static void hidden_heap(void) {
    const size_t bytes = 32 << 20;
    churn();
    char *heap = mmap(NULL, 8 * bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    REQUIRE(heap != MAP_FAILED && mprotect(heap, bytes, PROT_READ | PROT_WRITE) == 0);
    memset(heap, 1, bytes);
    sleep(1);
}

static void seen_heap(void) {
    for (int i = 0; i < 32 << 10; i++) memset(block_of(900), 1, 900);
    usleep(200 * 1000);
}

int main(int argc, char **argv) {
    static const scenario scenarios[] = {
        {"deep-binding", deep_binding},
        {"guarded", guarded},
        {"shrinking", shrinking},
        {"zeroed", zeroed},
        {"double-free", double_free},
        {"hidden-heap", hidden_heap},
        {"seen-heap", seen_heap},
        {"shrinking-in-steps", shrinking_in_steps},
        {"double-free-and-crash", double_free_and_crash},
        {0},
    };
    arguments = argv;
    return scenario_main(scenarios, argc, argv);
}
