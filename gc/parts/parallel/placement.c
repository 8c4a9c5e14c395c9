#include "gc/parts/parallel/placement.h"

void gc_placement_avoid(gc_placement *placement, pthread_t sleeper, const int *processors, size_t count) {
    if (pthread_getaffinity_np(sleeper, sizeof placement->allowed, &placement->allowed) != 0) return;
    cpu_set_t others = placement->allowed;
    for (size_t i = 0; i < count; i++) CPU_CLR((size_t)processors[i], &others);
    placement->is_narrowed =
        CPU_COUNT(&others) > 0 && pthread_setaffinity_np(sleeper, sizeof others, &others) == 0;
}

void gc_placement_restore(gc_placement *placement) {
    if (placement->is_narrowed) sched_setaffinity(0, sizeof placement->allowed, &placement->allowed);
    placement->is_narrowed = false;
}
