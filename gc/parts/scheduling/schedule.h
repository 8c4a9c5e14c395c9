/* When a collector that treats young objects apart collects them, and when it collects everything. */
#ifndef GC_PARTS_SCHEDULING_SCHEDULE_H
#define GC_PARTS_SCHEDULING_SCHEDULE_H

#include "gc/core/plan.h"

/* Larger lets more objects die before they are traced. Smaller shortens minor pauses and stays in the cache.
 */
#define GC_NURSERY_SETTING(what_auto_does)                                                                   \
    {                                                                                                        \
        .name = "nursery", .kind = GC_SETTING_SIZE, .default_text = "auto", .minimum = 16 << 10,             \
        .maximum = 1ULL << 40,                                                                               \
        .meaning = "The most that is allocated between collections; auto follows what survives, "            \
                   "and " what_auto_does,                                                                    \
    }

/* Room is short below this part of what a full collection left. Going on to less would put off the next a
 * little longer, at the price of ever more minor ones that more and more survives. */
enum { GC_SHORT_OF_ROOM_SHARE = 3 };

typedef struct gc_schedule {
    size_t nursery_bytes;
    size_t large_bytes;     /* allocated since the last collection */
    size_t room_after_full; /* room is what the program could allocate, were there no nursery size */
    bool room_is_short;     /* so the next collection should take in older objects */
} gc_schedule;

GC_INLINE gc_schedule gc_schedule_start(size_t nursery_bytes, size_t room) {
    return (gc_schedule){.nursery_bytes = nursery_bytes, .room_after_full = room};
}

/* Call it after each collection. */
GC_INLINE void gc_schedule_note_collection(gc_schedule *schedule, gc_heap *heap, size_t room) {
    GC_ASSERT(heap->is_paused && !heap->large.young);
    if (heap->last_collected == GC_OLD) schedule->room_after_full = room;
    schedule->room_is_short =
        room < gc_min(schedule->nursery_bytes, schedule->room_after_full / GC_SHORT_OF_ROOM_SHARE) ||
        gc_sizing_wants_full_collection(&heap->budget);
    schedule->large_bytes = 0;
    gc_heap_set_work_due(heap, false);
}

/* Large objects count against the nursery too, but one is always allowed. */
GC_INLINE gc_object *gc_schedule_allocate_large(gc_schedule *schedule, gc_heap *heap, gc_layout layout) {
    if (schedule->large_bytes >= schedule->nursery_bytes) return NULL;
    gc_object *object = gc_large_space_allocate(&heap->large, layout);
    if (object) schedule->large_bytes += gc_max(gc_large_of(object)->bytes, GC_PAGE_BYTES);
    return object;
}

#endif
