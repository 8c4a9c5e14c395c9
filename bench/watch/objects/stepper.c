/* A stepper: one collector, compiled with its hook, that performs a script through the checked interface. */
#include "bench/watch/objects/witness.h"

#include <stdio.h>
#include <unistd.h>

enum { REAL_HEAP_BYTES = 64 << 20 };

static script plan;
static gc_root roots[SCRIPT_MAX_OPERATIONS];

static gc_value reference_to(object_number number) {
    const scene_object *object = scene_find(witness_scene(), number);
    return object ? (gc_value){object->address} : gc_null();
}

static uint64_t held_bytes(void) {
    uint64_t bytes = 0;
    const scene *seen = witness_scene();
    for (size_t i = 0; i < seen->object_count; i++)
        bytes += gc_layout_standard_bytes(script_layout(&plan.objects[seen->objects[i].number]));
    return bytes;
}

/* As a collector would by itself: an incremental one starts early, and a generational one tries the young. */
static bool make_room(gc_mutator *mutator, uint64_t bytes) {
    const gc_abilities *abilities = &gc_this_collector()->abilities;
    if (abilities->incremental && held_bytes() + bytes > plan.heap_bytes / 4 * 3) gc_collect_step(mutator);
    if (abilities->outside_budget || held_bytes() + bytes <= plan.heap_bytes) return true;
    witness_write(SCENE_FULL);
    if (abilities->generational) gc_collect_step(mutator);
    if (held_bytes() + bytes > plan.heap_bytes) gc_collect(mutator);
    return held_bytes() + bytes <= plan.heap_bytes;
}

static bool allocate(gc_mutator *mutator, const operation *next) {
    const gc_layout layout = script_layout(&plan.objects[next->object]);
    if (!make_room(mutator, gc_layout_standard_bytes(layout))) return false;
    const unsigned tag = gc_this_collector()->abilities.headers ? next->object : 0;
    const gc_value object = gc_new(mutator, &roots[next->root], gc_tagged(layout, tag));
    if (!gc_is_null(object)) witness_note_birth(next->object, object);
    return !gc_is_null(object);
}

static void clear_slots_that_hold(gc_mutator *mutator, const operation *next) {
    for (object_number owner = 1; owner <= SCRIPT_MAX_OBJECTS; owner++) {
        const script_object *described = &plan.objects[owner];
        for (size_t i = 0; next->live & object_set_of(owner) && i < described->drawn_count; i++)
            if (gc_load(mutator, reference_to(owner), described->drawn[i]).bits ==
                reference_to(next->object).bits)
                gc_store(mutator, reference_to(owner), described->drawn[i], gc_null());
    }
}

static bool perform(gc_mutator *mutator, const operation *next) {
    switch (next->kind) {
    case OPERATION_ALLOCATE:
        return allocate(mutator, next);
    case OPERATION_STORE:
        gc_store(mutator, reference_to(next->object), next->slot, reference_to(next->target));
        break;
    case OPERATION_ROOT:
        gc_root_set(mutator, &roots[next->root], reference_to(next->object));
        break;
    case OPERATION_FREE:
        clear_slots_that_hold(mutator, next);
        gc_root_set(mutator, &roots[next->root], gc_null());
        break;
    case OPERATION_DROP:
        gc_root_set(mutator, &roots[next->root], gc_null());
        break;
    case OPERATION_COLLECT:
        gc_collect(mutator);
        break;
    case OPERATION_STEP:
        gc_collect_step(mutator);
        break;
    }
    return true;
}

static void perform_all(gc_mutator *mutator) {
    scene *seen = witness_scene();
    witness_write(SCENE_START);
    while (seen->operation < plan.operation_count) {
        const operation *next = &plan.operations[seen->operation++];
        if (!perform(mutator, next)) {
            witness_write(SCENE_OUT_OF_MEMORY);
            return;
        }
        for (object_number number = 1; number <= SCRIPT_MAX_OBJECTS; number++)
            if (seen->live & ~next->live & object_set_of(number)) gc_free(mutator, reference_to(number));
        seen->live = next->live;
        witness_write(SCENE_DONE);
    }
}

int main(void) {
    if (fread(&plan, sizeof plan, 1, stdin) != 1 || getchar() != EOF) {
        fputs("a stepper is started by the gclab of the same build\n", stderr);
        return 1;
    }
    /* Metering keeps a manual allocator's frees out of quarantine, so its addresses are the real ones. */
    const gc_options options = {.heap_bytes = REAL_HEAP_BYTES,
                                .settings = plan.collector_settings,
                                .check = true,
                                .meter_footprint = true};
    gc_error error;
    gc_heap *heap = gc_heap_create(&options, &error);
    if (!heap) {
        fprintf(stderr, "%s\n", error.message);
        return 1;
    }
    witness_begin(heap, &plan);
    gc_mutator *mutator = gc_mutator_attach(heap);
    gc_globals globals;
    gc_globals_add(mutator, &globals, roots, SCRIPT_MAX_OPERATIONS);
    perform_all(mutator);
    /* Taking the heap down would make more scenes. */
    _exit(0);
}
