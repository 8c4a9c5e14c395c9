#include "workloads/capture/pages.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/syscall.h>
#include <sys/sysinfo.h>
#include <unistd.h>

enum {
    PAGES_PER_QUERY = 512,
    QUERIED_BYTES = 32 << 10, /* from this size on, it pays to ask which pages were ever touched */
};

static size_t smaller(size_t a, size_t b) {
    return a < b ? a : b;
}

static bool swap_is_in_use(void) {
    struct sysinfo machine;
    return sysinfo(&machine) != 0 || machine.freeswap != machine.totalswap;
}

/* As mincore, but a page in swap counts too. */
static bool ask_page_map(const char *start, size_t pages, unsigned char *written) {
    uint64_t entries[PAGES_PER_QUERY];
    const long file =
        kernel_call(SYS_openat, AT_FDCWD, (long)"/proc/self/pagemap", O_RDONLY | O_CLOEXEC, 0, 0, 0);
    if (file < 0) return false;
    const long bytes = (long)(pages * sizeof *entries);
    const long offset = (long)((uintptr_t)start / (size_t)getpagesize() * sizeof *entries);
    const bool known = kernel_call(SYS_pread64, file, (long)entries, bytes, offset, 0, 0) == bytes;
    kernel_call(SYS_close, file, 0, 0, 0, 0, 0);
    for (size_t page = 0; known && page < pages; page++) written[page] = entries[page] >> 62 != 0;
    return known;
}

static size_t visit_runs(char *start, size_t bytes, bool with_swap, pages_visitor *visit, void *context) {
    const size_t page_bytes = (size_t)getpagesize(), pages = (bytes + page_bytes - 1) / page_bytes;
    unsigned char resident[PAGES_PER_QUERY];
    if (mincore(start, bytes, resident) != 0 || (with_swap && memchr(resident, 0, pages) &&
                                                 swap_is_in_use() && !ask_page_map(start, pages, resident)))
        memset(resident, 1, pages);
    size_t visited = 0;
    for (size_t first = 0, end; first < pages; first = end + 1) {
        for (end = first; end < pages && resident[end] & 1;) end++;
        if (end == first) continue;
        const size_t run_bytes = smaller(end * page_bytes, bytes) - first * page_bytes;
        visit(start + first * page_bytes, run_bytes, context);
        visited += run_bytes;
    }
    return visited;
}

/* `start` is that of a page. */
static size_t visit_range(char *start, size_t bytes, bool with_swap, pages_visitor *visit, void *context) {
    const size_t query_bytes = PAGES_PER_QUERY * (size_t)getpagesize();
    size_t visited = 0;
    for (size_t offset = 0; offset < bytes; offset += query_bytes)
        visited +=
            visit_runs(start + offset, smaller(bytes - offset, query_bytes), with_swap, visit, context);
    return visited;
}

static size_t visit_pages(arena_span *span, size_t bytes, bool with_swap, pages_visitor *visit,
                          void *context) {
    if (span->kind != SPAN_LARGE || bytes < QUERIED_BYTES || bytes <= span->dense_bytes) {
        visit(span->start, bytes, context);
        if (bytes > span->dense_bytes) span->dense_bytes = bytes;
        return bytes;
    }
    const size_t visited = visit_range(span->start, bytes, with_swap, visit, context);
    if (visited == bytes) span->dense_bytes = bytes;
    return visited;
}

size_t pages_visit_resident(arena_span *span, pages_visitor *visit, void *context) {
    return visit_pages(span, span->used, false, visit, context);
}

/* The other pages are all zero, unless the program has mapped a file there. */
static void visit_written(arena_span *span, size_t bytes, pages_visitor *visit, void *context) {
    if (span->altered)
        visit(span->start, bytes, context);
    else
        visit_pages(span, bytes, true, visit, context);
}

typedef struct page_copy {
    const char *source;
    char *destination;
} page_copy;

static void copy_run(char *start, size_t bytes, void *context) {
    const page_copy *copy = context;
    memcpy(copy->destination + (start - copy->source), start, bytes);
}

void pages_copy(arena_span *span, size_t bytes, char *destination) {
    visit_written(span, bytes, copy_run, &(page_copy){span->start, destination});
}

static void zero_run(char *start, size_t bytes, void *context) {
    (void)context;
    memset(start, 0, bytes);
}

void pages_zero(arena_span *span) {
    visit_written(span, span->used, zero_run, NULL);
}

void pages_zero_tail(arena_span *span, size_t kept_bytes) {
    const bool is_queried = span->used - kept_bytes >= QUERIED_BYTES && span->dense_bytes < span->used;
    const size_t plain_end =
        is_queried ? smaller(round_up(kept_bytes, (size_t)getpagesize()), span->used) : span->used;
    memset(span->start + kept_bytes, 0, plain_end - kept_bytes);
    visit_range(span->start + plain_end, span->used - plain_end, true, zero_run, NULL);
}

bool pages_zero_shadow(arena_span *span) {
    bool shadowed = false;
    for (char *start = span->start; start < span->start + span->capacity; start += CHUNK_BYTES) {
        arena_chunk *chunk = arena_chunk_at((uintptr_t)start);
        shadowed |= chunk->shadowed != 0;
        for (; chunk->shadowed; chunk->shadowed &= (sheet_set)(chunk->shadowed - 1))
            memset(arena_shadow(start + __builtin_ctz(chunk->shadowed) * SHEET_BYTES), 0, SHEET_BYTES);
    }
    return shadowed;
}

bool pages_return(arena_span *span) {
    if (!kernel_advise(span->start, span->capacity, MADV_DONTNEED)) return false;
    span->dense_bytes = 0;
    if (pages_zero_shadow(span)) kernel_advise(arena_shadow(span->start), span->capacity, MADV_DONTNEED);
    return true;
}

bool pages_map_anew(arena_span *span) {
    if (!kernel_map(span->start, span->capacity, PROT_READ | PROT_WRITE, MAP_FIXED)) return false;
    span->dense_bytes = 0;
    pages_zero_shadow(span);
    for (char *start = span->start; start < span->start + span->capacity; start += CHUNK_BYTES)
        arena_chunk_at((uintptr_t)start)->unreadable = 0;
    return true;
}

void pages_note_change(uintptr_t address, size_t bytes, page_change change) {
    const size_t whole_bytes = round_up(bytes, (size_t)getpagesize());
    for (uintptr_t sheet = address; sheet - address < whole_bytes && arena_contains(sheet);
         sheet += SHEET_BYTES) {
        arena_chunk *chunk = arena_chunk_at(sheet);
        if (!chunk->span) continue;
        chunk->span->altered = true;
        chunk->span->sealed |= change == PAGES_SEALED;
        if (change != PAGES_READABLE)
            chunk->unreadable |= arena_sheet_at(sheet);
        else if (!chunk->span->sealed)
            chunk->unreadable &= (sheet_set)~arena_sheet_at(sheet);
    }
}
