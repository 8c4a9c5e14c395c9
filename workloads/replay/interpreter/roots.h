/* Where a replay keeps its registers. */
#ifndef WORKLOADS_REPLAY_INTERPRETER_ROOTS_H
#define WORKLOADS_REPLAY_INTERPRETER_ROOTS_H

#include "workloads/replay/code.h"

#include <gclab/gc.h>

/* After the root registers come the array of the chunks of heap registers, and a spare root. */
enum { REPLAY_DIRECTORY = REPLAY_ROOT_REGISTERS, REPLAY_SPARE, REPLAY_ROOT_COUNT };

GC_INLINE gc_value replay_chunk_of(gc_mutator *m, const gc_root *roots, uint32_t heap_register) {
    return gc_load(m, gc_root_get(m, &roots[REPLAY_DIRECTORY]), heap_register / REPLAY_CHUNK_REGISTERS);
}

GC_INLINE gc_value replay_heap_register(gc_mutator *m, const gc_root *roots, uint32_t number) {
    return gc_load(m, replay_chunk_of(m, roots, number), number % REPLAY_CHUNK_REGISTERS);
}

#endif
