#include "workloads/recorder/tests/subject.h"

#include <gclab/gc.h>
#include <setjmp.h>
#include <stdlib.h>

enum { GLOBALS = 12, RANGE = 24, LOCALS = 3, DEEPEST = 4, LONG_STRETCH = 20000 };
enum { ARRAY_TAG = 1, SCATTERED_TAG, LEAF_TAG, WEAK_TAG };

static struct {
    subject_habits habits;
    subject_log *log;
    gc_heap *heap;
    gc_mutator *m;
    gc_globals set;
    gc_root globals[GLOBALS], stack[RANGE];
    gc_range range;
    gc_pin pin;
    bool is_pinned;
    jmp_buf handler;
} my;

static size_t below(size_t bound) {
    my.habits.seed = my.habits.seed * UINT64_C(6364136223846793005) + 1;
    return (size_t)(my.habits.seed >> 33) % bound;
}

static gc_root *any_root(gc_root *locals) {
    const size_t place = below(GLOBALS + LOCALS + gc_range_length(my.m, &my.range));
    if (place < GLOBALS) return &my.globals[place];
    return place < GLOBALS + LOCALS ? &locals[place - GLOBALS] : &my.stack[place - GLOBALS - LOCALS];
}

static gc_value any_value(gc_root *locals) {
    return gc_root_get(my.m, any_root(locals));
}

static bool has_slots(gc_value value) {
    return gc_has_tag(my.m, value, ARRAY_TAG) || gc_has_tag(my.m, value, SCATTERED_TAG);
}

static size_t any_slot(gc_value object) {
    return gc_has_tag(my.m, object, ARRAY_TAG) ? below(gc_slots_of(my.m, object)) : 1 + 2 * below(2);
}

static void before_allocating(void) {
    gc_collect(my.m);
    my.log->before[++my.log->objects] = gc_heap_census(my.heap);
}

static void allocate(gc_root *locals) {
    const size_t kind = below(100);
    const gc_layout layout = kind < 2    ? gc_tagged(gc_array(33 + below(1200)), ARRAY_TAG)
                             : kind < 70 ? gc_tagged(gc_mixed(1 + below(4), below(20)), ARRAY_TAG)
                                         : gc_tagged(gc_record(4, 0xa), SCATTERED_TAG);
    before_allocating();
    const gc_value object =
        (layout.map || below(10) ? gc_new : gc_new_pinnable)(my.m, any_root(locals), layout);
    if (gc_is_null(object)) abort();
    const gc_value first = any_value(locals);
    gc_init(my.m, object, any_slot(object), first);
    my.log->pointer_stores += gc_is_reference(first);
}

static void store(gc_root *locals) {
    const gc_value source = any_value(locals), value = below(8) ? any_value(locals) : gc_from_int(7);
    if (!has_slots(source)) return;
    gc_store(my.m, source, any_slot(source), value);
    my.log->pointer_stores += gc_is_reference(value);
}

static void copy(gc_root *locals) {
    const gc_value to = any_value(locals), from = any_value(locals);
    if (!gc_has_tag(my.m, to, ARRAY_TAG) || !gc_has_tag(my.m, from, ARRAY_TAG)) return;
    gc_copy(my.m, to, gc_slots_of(my.m, to) - 1, from, 0, 1);
    my.log->pointer_stores += gc_is_reference(gc_load(my.m, from, 0));
}

static void load(gc_root *locals) {
    gc_value value = any_value(locals);
    if (has_slots(value))
        value = gc_load(my.m, value, any_slot(value));
    else if (gc_has_tag(my.m, value, WEAK_TAG))
        value = below(2) ? gc_weak_key(my.m, value) : gc_weak_value(my.m, value);
    if (my.habits.writes_roots_directly)
        my.globals[below(GLOBALS)].word = value.bits;
    else if (gc_is_reference(value))
        gc_root_set(my.m, any_root(locals), value);
}

static void use_weak_objects(gc_root *locals) {
    gc_root *key = any_root(locals), *value = any_root(locals), *made = any_root(locals);
    if (below(4) == 0) {
        before_allocating();
        if (gc_is_null(gc_new(my.m, made, gc_tagged(gc_blob(8), LEAF_TAG)))) abort();
        before_allocating();
        /* No key may live by a finalizer alone, as the heap would clear its ephemerons and the recorder not.
         */
        const gc_value token = gc_root_get(my.m, value);
        const bool is_leaf = gc_has_tag(my.m, token, LEAF_TAG);
        if (!gc_finalizer_add(my.m, gc_root_get(my.m, made), is_leaf ? token : gc_from_int(1))) abort();
    } else if (has_slots(gc_root_get(my.m, key))) {
        before_allocating();
        my.log->pointer_stores += gc_is_reference(gc_root_get(my.m, value));
        if (gc_is_null(
                gc_new_ephemeron(my.m, made, WEAK_TAG, gc_root_get(my.m, key), gc_root_get(my.m, value))))
            abort();
    }
    while (gc_finalizer_next(my.m, made, NULL)) continue;
}

static void toggle_pin(gc_root *locals) {
    const gc_value object = any_value(locals);
    if (my.is_pinned) gc_pin_remove(my.m, &my.pin);
    my.is_pinned = !my.is_pinned && gc_is_reference(object) && gc_pin_add(my.m, &my.pin, object);
}

static bool has_room(void) {
    return my.log->objects + 2 <= SUBJECT_OBJECTS;
}

static gc_value call(unsigned depth) {
    gc_frame frame;
    gc_root locals[LOCALS];
    gc_frame_push(my.m, &frame, locals, LOCALS);
    for (size_t steps = below(30); steps > 0 && has_room(); steps--) {
        const size_t choice = below(100);
        if (choice < 30) {
            allocate(locals);
        } else if (choice < 65) {
            store(locals);
        } else if (choice < 80) {
            load(locals);
        } else if (choice < 83) {
            copy(locals);
        } else if (choice < 85) {
            gc_range_resize(my.m, &my.range, below(RANGE + 1));
        } else if (choice < 87) {
            toggle_pin(locals);
        } else if (choice < 88) {
            longjmp(my.handler, 1);
        } else if (choice < 93 && depth < DEEPEST) {
            const gc_value result = call(depth + 1);
            if (below(2)) gc_root_set(my.m, any_root(locals), result);
        } else if (my.habits.makes_weak_objects) {
            use_weak_objects(locals);
        }
    }
    if (my.habits.stores_at_length && below(100) == 0)
        for (size_t i = 0; i < LONG_STRETCH; i++) store(locals);
    return gc_frame_return(my.m, &frame, gc_root_get(my.m, &locals[0]));
}

static void answer_request(void) {
    const gc_frame_mark mark = gc_frames_save(my.m);
    if (setjmp(my.handler))
        gc_frames_unwind(my.m, mark);
    else
        call(0);
    gc_mark_request_done(my.m);
    my.log->requests++;
}

void subject_run(subject_habits habits, subject_log *log) {
    my.habits = habits;
    my.log = log;
    my.heap = gc_heap_create(&(gc_options){.heap_bytes = 1 << 16}, NULL);
    my.m = gc_mutator_attach(my.heap);
    gc_globals_add(my.m, &my.set, my.globals, GLOBALS);
    gc_range_add(my.m, &my.range, my.stack, RANGE);
    while (has_room()) answer_request();
    if (habits.leaves_frames) {
        static gc_frame frame;
        static gc_root root;
        gc_frame_push(my.m, &frame, &root, 1);
        memset(&frame, 0xa5, sizeof frame);
    } else {
        gc_mutator_detach(my.m);
        gc_heap_destroy(my.heap);
    }
    exit(0);
}
