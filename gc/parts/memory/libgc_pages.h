/* libgc maps a larger mark stack whenever one has overflowed, and has no hook for where that memory comes
 * from. libgc_pages.c therefore stands in for mmap, which is no thing for a library to do to other people's
 * programs. */
#ifndef GC_PARTS_MEMORY_LIBGC_PAGES_H
#define GC_PARTS_MEMORY_LIBGC_PAGES_H

#include "gc/parts/memory/residency.h"
#include "gc/parts/memory/touched_pool.h"

/* Null until there is one. */
extern gc_touched_pool *gc_libgc_pool;
/* Unless it is null, what libgc maps beyond the pool is touched at once, and this policy's listener told. */
extern const gc_page_policy *gc_libgc_growth;

#endif
