/* In a stepper: the other end of the hook. It knows where each object lies, and at each deed of the
 * collector's it reads them all from the heap and writes a scene. */
#ifndef BENCH_WATCH_OBJECTS_WITNESS_H
#define BENCH_WATCH_OBJECTS_WITNESS_H

#include "bench/watch/objects/script.h"

#include <gclab/gc.h>

/* It takes over the heap's inspector, and still calls the verifier. */
void witness_begin(gc_heap *heap, const script *plan);
/* The scene as it stands. Its `operation` and `live` are the caller's to set. */
scene *witness_scene(void);
/* Where objects have headers, the tag of each must be its number. */
void witness_note_birth(object_number number, gc_value object);
/* Outside a pause. */
void witness_write(scene_kind kind);

#endif
