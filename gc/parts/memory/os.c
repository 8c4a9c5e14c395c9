#include "gc/parts/memory/os.h"

#include "gc/parts/spaces/bitmap.h"

#include <link.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static size_t page_bytes(void) {
    return (size_t)sysconf(_SC_PAGESIZE);
}

static void *map(void *address, size_t bytes, int flags) {
    void *start = mmap(address, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE | flags, -1, 0);
    if (start == MAP_FAILED) return NULL;
    /* Where huge pages are the default, touching one byte would make far more resident than is budgeted. */
    madvise(start, bytes, MADV_NOHUGEPAGE);
    return start;
}

void *gc_os_reserve(size_t bytes) {
    return map(NULL, bytes, 0);
}

void *gc_os_reserve_most(size_t *bytes, size_t least_bytes) {
    enum { LEFT_BYTES = 64 * 1024 * 1024 };
    const size_t page = page_bytes();
    for (; *bytes > least_bytes; *bytes -= gc_divide_up(*bytes, 16)) {
        const size_t taken = gc_round_up(*bytes, page);
        char *start = gc_os_reserve(taken + LEFT_BYTES);
        if (!start) continue;
        gc_os_release(start + taken, LEFT_BYTES);
        *bytes = taken;
        return start;
    }
    *bytes = gc_round_up(least_bytes, page);
    return gc_os_reserve(*bytes);
}

void gc_os_release(void *start, size_t bytes) {
    if (start) munmap(start, bytes);
}

/* Applies advice to the whole system pages inside a range. Returns them through `first` and `end`. */
static void advise_within(char *start, size_t bytes, int advice, char **first, char **end) {
    const size_t page = page_bytes();
    const size_t lead = gc_min(gc_round_up((uintptr_t)start, page) - (uintptr_t)start, bytes);
    *first = start + lead;
    *end = *first + (bytes - lead) / page * page;
    if (madvise(*first, (size_t)(*end - *first), advice) != 0) *end = *first;
}

void gc_os_prefer_huge_pages(void *start, size_t bytes) {
    char *first, *end;
    advise_within(start, bytes, MADV_HUGEPAGE, &first, &end);
}

/* The pages may be poisoned. */
__attribute__((no_sanitize_address)) void gc_os_touch(void *start, size_t bytes) {
    gc_os_prefer_huge_pages(start, bytes);
    const size_t page = page_bytes();
    /* One instruction, since a read and then a write would be two faults. Clang would turn an `or` with what
     * it knows to be zero into a read. */
    char zero = 0;
    __asm__("" : "+r"(zero));
    for (char *place = start; place < (char *)start + bytes; place = gc_align_up(place + 1, page))
        __atomic_fetch_or((volatile char *)place, zero, __ATOMIC_RELAXED);
    /* The huge pages stay. This keeps the kernel from filling in again what is discarded later. */
    char *first, *end;
    advise_within(start, bytes, MADV_NOHUGEPAGE, &first, &end);
}

void gc_os_discard(void *start, size_t bytes) {
    char *first, *end;
    advise_within(start, bytes, MADV_DONTNEED, &first, &end);
    memset(start, 0, (size_t)(first - (char *)start));
    memset(end, 0, (size_t)((char *)start + bytes - end));
}

static bool is_zero(const char *start, size_t bytes) {
    return start[0] == 0 && memcmp(start, start + 1, bytes - 1) == 0;
}

void gc_os_trim(char *start, size_t bytes, gc_trim which) {
    enum { SMALLEST_PAGE_BYTES = 4096 };
    const size_t page = page_bytes();
    char *first = gc_align_up(start, page);
    const size_t pages = gc_excess(bytes, (size_t)(first - start)) / page;
    /* Reading a page that is not there would fault it in. */
    unsigned char is_resident[GC_TRIMMED_BYTES / SMALLEST_PAGE_BYTES];
    if (pages > sizeof is_resident || mincore(first, pages * page, is_resident) != 0) return;
    for (size_t run = 0, end = 0; run < pages; run = ++end) {
        while (end < pages && (is_resident[end] & 1) &&
               (which == GC_TRIM_ALL || is_zero(first + end * page, page)))
            end++;
        if (end > run) madvise(first + run * page, (end - run) * page, MADV_DONTNEED);
    }
}

bool gc_os_move(void *from, void *to, size_t bytes) {
    if (((uintptr_t)from | (uintptr_t)to | bytes) % page_bytes() != 0) return false;
    if (mremap(from, bytes, bytes, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, to) == to) return true;
    /* The kernel may have unmapped it before it failed. */
    map(to, bytes, MAP_FIXED);
    return false;
}

size_t gc_os_memory_bytes(void) {
    return (size_t)sysconf(_SC_PHYS_PAGES) * page_bytes();
}

bool gc_os_stack_bounds(uintptr_t *start, uintptr_t *end) {
    pthread_attr_t attributes;
    if (pthread_getattr_np(pthread_self(), &attributes) != 0) return false;
    void *lowest = NULL;
    size_t bytes = 0;
    const int failure = pthread_attr_getstack(&attributes, &lowest, &bytes);
    pthread_attr_destroy(&attributes);
    *start = (uintptr_t)lowest;
    *end = *start + bytes;
    return !failure;
}

typedef struct data_visitor {
    void (*visit)(void *context, uintptr_t start, uintptr_t end);
    void *context;
} data_visitor;

static int visit_segments(struct dl_phdr_info *module, size_t info_bytes, void *context) {
    (void)info_bytes;
    const data_visitor *visitor = context;
    for (size_t i = 0; i < module->dlpi_phnum; i++) {
        const ElfW(Phdr) *segment = &module->dlpi_phdr[i];
        const uintptr_t start = module->dlpi_addr + segment->p_vaddr;
        if (segment->p_type == PT_LOAD && segment->p_flags & PF_W)
            visitor->visit(visitor->context, start, start + segment->p_memsz);
    }
    return 0;
}

void gc_os_each_static_data(void (*visit)(void *context, uintptr_t start, uintptr_t end), void *context) {
    dl_iterate_phdr(visit_segments, &(data_visitor){visit, context});
}

void gc_os_each_writable_mapping(void (*visit)(void *context, uintptr_t start, uintptr_t end,
                                               bool is_malloc_heap),
                                 void *context) {
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps) {
        perror("gclab: /proc/self/maps");
        abort();
    }
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, maps) > 0;) {
        char *rest = NULL;
        const uintptr_t start = strtoull(line, &rest, 16), end = strtoull(rest + 1, &rest, 16);
        if (strncmp(rest, " rw", 3) == 0 && rest[4] == 'p')
            visit(context, start, end, strstr(rest, " [heap]") != NULL);
    }
    free(line);
    fclose(maps);
}
