/* Every call that gclab's collectors make to the operating system. */
#ifndef GC_PARTS_MEMORY_OS_H
#define GC_PARTS_MEMORY_OS_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { GC_HUGE_PAGE_BYTES = 2 * 1024 * 1024, GC_TRIMMED_BYTES = 1024 * 1024 };

/* Zeroed address space that takes no memory until touched; or null. */
void *gc_os_reserve(size_t bytes);
/* The same for `*bytes`; or, where address space is limited, for as many down to `least_bytes` as leave some
 * to the rest of the process. It sets `*bytes` to what it took. */
void *gc_os_reserve_most(size_t *bytes, size_t least_bytes);
void gc_os_release(void *start, size_t bytes);

/* Asks for huge pages when the range is touched. */
void gc_os_prefer_huge_pages(void *start, size_t bytes);
/* Faults memory in now, keeping what it holds, as huge pages where they fit, so that no measurement pays for
 * it. */
void gc_os_touch(void *start, size_t bytes);
/* Gives memory back. It reads as zero afterwards. */
void gc_os_discard(void *start, size_t bytes);

typedef enum gc_trim { GC_TRIM_ALL, GC_TRIM_ZEROS } gc_trim;
/* Gives back whole pages in a range of up to GC_TRIMMED_BYTES: all, or those that hold only zeros. */
void gc_os_trim(char *start, size_t bytes, gc_trim which);

/* Gives the pages at `from` a new address, with no fault and no copying, and leaves `from` untouched memory.
 * They must lie in one of the kernel's mappings, and become another. What was at `to` is lost, even if the
 * system refuses. */
bool gc_os_move(void *from, void *to, size_t bytes);

size_t gc_os_memory_bytes(void);
/* Of the calling thread's stack. False if the system does not say. */
bool gc_os_stack_bounds(uintptr_t *start, uintptr_t *end);
/* The writable variables of the program and of each library. */
void gc_os_each_static_data(void (*visit)(void *context, uintptr_t start, uintptr_t end), void *context);
/* The private ones. It stops the program if the system does not list them. */
void gc_os_each_writable_mapping(void (*visit)(void *context, uintptr_t start, uintptr_t end,
                                               bool is_malloc_heap),
                                 void *context);

#endif
