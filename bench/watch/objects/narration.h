/* The sentence for a scene, from what the stepper did and what differs from the scene before. */
#ifndef BENCH_WATCH_OBJECTS_NARRATION_H
#define BENCH_WATCH_OBJECTS_NARRATION_H

#include "bench/watch/objects/script.h"

/* Null where the scene has nothing to tell. The caller frees it. */
char *narrate(const script *plan, gc_abilities abilities, const scene *before, const scene *now);

#endif
