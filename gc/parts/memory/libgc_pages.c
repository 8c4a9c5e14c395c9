/* libgc calls mmap. With 64-bit offsets, as in all our other files, that name means mmap64. */
#undef _FILE_OFFSET_BITS

#include "gc/parts/memory/libgc_pages.h"

#include "gc/parts/memory/os.h"

#include <sys/mman.h>
#include <unistd.h>

void *mmap(void *addr, size_t len, int prot, int flags, int fd, off_t offset) {
    const bool is_plain = prot == (PROT_READ | PROT_WRITE) && flags == (MAP_PRIVATE | MAP_ANONYMOUS);
    void *touched =
        gc_libgc_pool && is_plain ? gc_touched_pool_take(gc_libgc_pool, len, (size_t)getpagesize()) : NULL;
    if (touched) return touched;
    void *start = mmap64(addr, len, prot, flags, fd, offset);
    if (start == MAP_FAILED || !is_plain || !gc_libgc_growth) return start;
    gc_page_work_begins(gc_libgc_growth);
    gc_os_touch(start, len);
    gc_page_work_ends(gc_libgc_growth);
    return start;
}
