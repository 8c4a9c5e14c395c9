/* A scene as boxes and arrows. Every address that an object ever had keeps one place, in order of address. */
#ifndef BENCH_WATCH_OBJECTS_DIAGRAM_H
#define BENCH_WATCH_OBJECTS_DIAGRAM_H

#include "bench/watch/objects/script.h"
#include "workloads/containers/array.h"

typedef struct diagram_place {
    uint64_t address;
    int x, y;
    bool starts_run; /* of addresses that lie together */
} diagram_place;

typedef struct diagram {
    const script *plan;
    gc_abilities abilities;
    ARRAY(diagram_place) places;
    int box_width, width, height;
} diagram;

diagram diagram_make(const script *plan, gc_abilities abilities, const scene *scenes, size_t count);
/* SVG elements, which the caller frees. */
char *diagram_draw(const diagram *self, const scene *seen);
void diagram_free(diagram *self);

#endif
