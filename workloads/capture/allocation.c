/* The C library's allocation functions. C++'s operators, strdup, getline and the like all come to these.
 * What the recorder does not serve goes to the allocator that the program would have had. */
#include "workloads/capture/deep_binding.h"
#include "workloads/capture/recorder.h"
#include "workloads/capture/sender.h"

#include <dlfcn.h>
#include <errno.h>
#include <malloc.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

typedef struct allocator {
    const char *names[5];
    _Atomic bool found;
    void *(*malloc)(size_t);
    void *(*calloc)(size_t, size_t);
    void *(*realloc)(void *, size_t);
    void *(*memalign)(size_t, size_t);
    void (*free)(void *);
    size_t (*usable_size)(void *);
} allocator;

/* The next malloc may be a wrapper that calls __libc_malloc, which then must not lead back to it. */
static allocator public_names = {.names = {"malloc", "calloc", "realloc", "memalign", "free"}};
static allocator libc_names = {
    .names = {"__libc_malloc", "__libc_calloc", "__libc_realloc", "__libc_memalign", "__libc_free"}};

static const allocator *find(allocator *next) {
    if (next->found) return next;
    next->malloc = dlsym(RTLD_NEXT, next->names[0]);
    next->calloc = dlsym(RTLD_NEXT, next->names[1]);
    next->realloc = dlsym(RTLD_NEXT, next->names[2]);
    next->memalign = dlsym(RTLD_NEXT, next->names[3]);
    next->free = dlsym(RTLD_NEXT, next->names[4]);
    next->usable_size = dlsym(RTLD_NEXT, "malloc_usable_size");
    next->found = true;
    return next;
}

static void *count_missed(void *block) {
    if (block && recorder_is_on()) channel->findings.missed_allocations++;
    return block;
}

static void *allocate(allocator *next, size_t size) {
    void *block = recorder_allocate(size, MIN_ALIGNMENT, RECORD_ALLOCATE);
    return block ? block : count_missed(find(next)->malloc(size));
}

static void *allocate_zeroed(allocator *next, size_t count, size_t each) {
    size_t size;
    void *block = __builtin_mul_overflow(count, each, &size)
                      ? NULL
                      : recorder_allocate(size, MIN_ALIGNMENT, RECORD_ALLOCATE_ZEROED);
    return block ? block : count_missed(find(next)->calloc(count, each));
}

/* Like glibc's memalign, this rounds the alignment up to a power of two. */
static void *allocate_aligned(allocator *next, size_t alignment, size_t size) {
    size_t power = MIN_ALIGNMENT;
    while (power && power < alignment) power *= 2;
    void *block = power ? recorder_allocate(size, power, RECORD_ALLOCATE) : NULL;
    return block ? block : count_missed(find(next)->memalign(alignment, size));
}

static int allocate_into(allocator *next, void **result, size_t alignment, size_t size) {
    if (alignment < sizeof(void *) || (alignment & (alignment - 1))) return EINVAL;
    void *block = allocate_aligned(next, alignment, size);
    if (!block) return ENOMEM;
    *result = block;
    return 0;
}

static void *allocate_pages(allocator *next, size_t size) {
    const size_t page = (size_t)getpagesize();
    return allocate_aligned(next, page, size > SIZE_MAX - page ? size : (size + page - 1) / page * page);
}

static void release(allocator *next, void *block) {
    if (arena_contains((uintptr_t)block))
        recorder_free(block);
    else if (block)
        find(next)->free(block);
}

static void *reallocate(allocator *next, void *block, size_t size) {
    if (!block) return allocate(next, size);
    if (!arena_contains((uintptr_t)block)) return find(next)->realloc(block, size);
    if (size == 0) {
        recorder_free(block);
        return NULL;
    }
    void *moved = recorder_reallocate(block, size);
    if (moved) return moved;
    moved = allocate(next, size);
    if (!moved) return NULL;
    const size_t old_size = arena_size_of(block);
    memcpy(moved, block, old_size < size ? old_size : size);
    recorder_free(block);
    return moved;
}

/* The C library's headers give the parameters reserved names. */
/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name) */

EXPORTED void *malloc(size_t size) {
    return allocate(&public_names, size);
}

EXPORTED void *calloc(size_t count, size_t each) {
    return allocate_zeroed(&public_names, count, each);
}

EXPORTED void *realloc(void *block, size_t size) {
    return reallocate(&public_names, block, size);
}

EXPORTED void *reallocarray(void *block, size_t count, size_t each) {
    size_t size;
    /* Through the symbol, as in glibc: the block may be from a malloc that the program defines. */
    return realloc(block, __builtin_mul_overflow(count, each, &size) ? PTRDIFF_MAX : size);
}

EXPORTED void *memalign(size_t alignment, size_t size) {
    return allocate_aligned(&public_names, alignment, size);
}

EXPORTED void *aligned_alloc(size_t alignment, size_t size) {
    return allocate_aligned(&public_names, alignment, size);
}

EXPORTED int posix_memalign(void **result, size_t alignment, size_t size) {
    return allocate_into(&public_names, result, alignment, size);
}

EXPORTED void *valloc(size_t size) {
    return allocate_aligned(&public_names, (size_t)getpagesize(), size);
}

EXPORTED void *pvalloc(size_t size) {
    return allocate_pages(&public_names, size);
}

EXPORTED void free(void *block) {
    release(&public_names, block);
}

/* The size that was asked for, so that a program keeps no pointers where the trace has no words. */
EXPORTED size_t malloc_usable_size(void *block) {
    return arena_contains((uintptr_t)block) ? arena_size_of(block) : find(&public_names)->usable_size(block);
}

/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */

/* What glibc exports and its headers may not declare: an old name, two of C23, and its inner names. */
EXPORTED void cfree(void *block);
EXPORTED void free_sized(void *block, size_t size);
EXPORTED void free_aligned_sized(void *block, size_t alignment, size_t size);
EXPORTED void *__libc_malloc(size_t size);
EXPORTED void *__libc_calloc(size_t count, size_t each);
EXPORTED void *__libc_realloc(void *block, size_t size);
EXPORTED void *__libc_memalign(size_t alignment, size_t size);
EXPORTED void *__libc_valloc(size_t size);
EXPORTED void *__libc_pvalloc(size_t size);
EXPORTED void __libc_free(void *block);

void cfree(void *block) {
    free(block);
}

void free_sized(void *block, size_t size) {
    (void)size;
    free(block);
}

void free_aligned_sized(void *block, size_t alignment, size_t size) {
    (void)alignment;
    (void)size;
    free(block);
}

void *__libc_malloc(size_t size) {
    return allocate(&libc_names, size);
}

void *__libc_calloc(size_t count, size_t each) {
    return allocate_zeroed(&libc_names, count, each);
}

void *__libc_realloc(void *block, size_t size) {
    return reallocate(&libc_names, block, size);
}

void *__libc_memalign(size_t alignment, size_t size) {
    return allocate_aligned(&libc_names, alignment, size);
}

void *__libc_valloc(size_t size) {
    return allocate_aligned(&libc_names, (size_t)getpagesize(), size);
}

void *__libc_pvalloc(size_t size) {
    return allocate_pages(&libc_names, size);
}

void __libc_free(void *block) {
    release(&libc_names, block);
}

static int libc_posix_memalign(void **result, size_t alignment, size_t size) {
    return allocate_into(&libc_names, result, alignment, size);
}

static size_t (*real_libc_usable_size)(void *);

static size_t libc_usable_size(void *block) {
    return arena_contains((uintptr_t)block) ? arena_size_of(block) : real_libc_usable_size(block);
}

/* dlsym takes a lock, which is best not left to a forked child or a signal handler. */
__attribute__((constructor)) static void find_allocators(void) {
    find(&public_names);
    find(&libc_names);
}

void deep_binding_take_allocator(void) {
    find_allocators();
    if (public_names.malloc != libc_names.malloc) channel->findings.links_allocator = true;

    real_libc_usable_size = deep_binding_original("malloc_usable_size");
    const deep_binding bindings[] = {
        {"malloc", __libc_malloc},
        {"calloc", __libc_calloc},
        {"realloc", __libc_realloc},
        {"free", __libc_free},
        {"memalign", __libc_memalign},
        {"aligned_alloc", __libc_memalign},
        {"posix_memalign", libc_posix_memalign},
        {"valloc", __libc_valloc},
        {"pvalloc", __libc_pvalloc},
        {"malloc_usable_size", libc_usable_size},
        {"free_sized", __libc_free},
        {"free_aligned_sized", __libc_free},
        {0},
    };
    deep_binding_redirect(bindings);
}
