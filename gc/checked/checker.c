#include "gc/checked/checker.h"

#include "gc/parts/memory/os.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

__attribute__((format(printf, 2, 0))) static void complain(const char *kind, const char *format,
                                                           va_list arguments) {
    fprintf(stderr, "gclab: %s: ", kind);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
}

void gc_misuse(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("misuse", format, arguments);
    va_end(arguments);
    abort();
}

void gc_fault(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    complain("check failed", format, arguments);
    va_end(arguments);
    abort();
}

void *gc_checker_reserve(size_t bytes) {
    void *start = gc_os_reserve(bytes);
    if (!start) gc_fault("no memory for the checker's own tables");
    gc_os_prefer_huge_pages(start, bytes);
    return start;
}

void gc_checker_array_grow(gc_checker_array *array, size_t bytes) {
    gc_checker_array old = *array;
    array->bytes = gc_round_up(gc_max(bytes, 2 * old.bytes), GC_PAGE_BYTES);
    array->start = gc_checker_reserve(array->bytes);
    if (old.bytes) memcpy(array->start, old.start, old.bytes);
    gc_checker_array_release(&old);
}

void gc_checker_array_release(gc_checker_array *array) {
    gc_os_release(array->start, array->bytes);
    *array = (gc_checker_array){0};
}

#ifdef GC_SANITIZES_THREADS
void AnnotateIgnoreReadsBegin(const char *file, int line);
void AnnotateIgnoreReadsEnd(const char *file, int line);
#else
#define AnnotateIgnoreReadsBegin(file, line) ((void)0)
#define AnnotateIgnoreReadsEnd(file, line) ((void)0)
#endif

/* It reads what other threads are allocating from or sweeping, where no change can hide a live object. */
static bool holds_small(gc_heap *heap, const gc_object *object) {
    AnnotateIgnoreReadsBegin(__FILE__, __LINE__);
    const bool is_held = gc_linked_plan.holds(heap, object);
    AnnotateIgnoreReadsEnd(__FILE__, __LINE__);
    return is_held;
}

static bool find_headerless(gc_heap *heap, gc_value reference, gc_layout *layout) {
    const gc_address_entry *entry = gc_address_table_find(&gc_checker_of(heap)->layouts, reference.bits);
    if (!entry || (gc_linked_plan.holds && !gc_linked_plan.holds(heap, gc_object_of(reference))))
        return false;
    *layout = entry->layout;
    return true;
}

bool gc_checker_find_layout(gc_heap *heap, gc_value reference, gc_layout *layout) {
    if (gc_checker_of(heap)->headerless) return find_headerless(heap, reference, layout);
    gc_object *object = gc_object_of(reference);
    const bool held = gc_large_space_contains(&heap->large, reference)
                          ? gc_large_space_find(&heap->large, reference.bits) == object
                          : holds_small(heap, object);
    const uint64_t header = held ? gc_header_of(reference) : 0;
    if (!(header & GC_HEADER_TAG)) return false;

    const bool large = header & GC_HEADER_LARGE;
    const size_t bytes = large ? gc_large_of(object)->bytes : gc_header_bytes(header);
    const size_t shape = large ? gc_large_of(object)->values : gc_header_shape(header);
    const unsigned tag = gc_header_tag(header);
    if (gc_header_is_ephemeron(header)) {
        *layout = gc_ephemeron_layout(tag);
        return bytes == gc_layout_standard_bytes(*layout);
    }
    if (header & GC_HEADER_MAPPED) {
        *layout = gc_tagged(gc_record(bytes / GC_WORD_BYTES - 1, shape), tag);
        return gc_layout_is_possible(*layout);
    }
    *layout = gc_tagged(gc_mixed(shape, bytes - (shape + 1) * GC_WORD_BYTES), tag);
    return shape < bytes / GC_WORD_BYTES;
}
