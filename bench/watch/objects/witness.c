#include "bench/watch/objects/witness.h"

#include "gc/checked/heap_map.h"
#include "gc/parts/tracing/phases.h"

#include <stdio.h>
#include <unistd.h>

typedef struct witness {
    gc_heap *heap;
    const script *plan;
    scene seen;
    enum { AT_REST, TRACING, TRACED } stage;
    const gc_phases *phases; /* from their beginning until all is traced */
} witness;

/* Not in static data, where a conservative collector would take its addresses for roots. */
static witness *self;
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;

/* NOLINTBEGIN(bugprone-macro-parentheses): `each` is declared here. */
#define EACH_OBJECT(each)                                                                                    \
    for (scene_object *each = self->seen.objects; each < self->seen.objects + self->seen.object_count; each++)
/* NOLINTEND(bugprone-macro-parentheses) */

/* It may be poisoned, or another worker's to write. */
__attribute__((no_sanitize("address", "thread"), noinline)) static uint64_t word_at(uint64_t address,
                                                                                    size_t index) {
    return ((const uint64_t *)(uintptr_t)address)[index];
}

static bool has_headers(void) {
    return !gc_checker_of(self->heap)->headerless;
}

static scene_object *object_at(uint64_t address) {
    EACH_OBJECT(each)
    if (each->address == address) return each;
    return NULL;
}

static void add(scene_object object) {
    scene_object *place = object_at(object.address);
    if (!place && self->seen.object_count == 2 * (size_t)SCRIPT_MAX_OBJECTS)
        gc_fault("objects are copied more often than the collection ends");
    *(place ? place : &self->seen.objects[self->seen.object_count++]) = object;
}

static bool is_intact(const scene_object *object) {
    if (!has_headers()) return true;
    const uint64_t header = word_at(object->address, 0);
    if (object->forwarding) return header == object->forwarding;
    return header & GC_HEADER_TAG && gc_header_tag(header) == object->number;
}

/* In mid-collection `holds` means nothing, but poison still shows what is gone. */
static void forget_the_reclaimed(bool can_ask) {
    size_t kept = 0;
    EACH_OBJECT(each) {
        gc_layout layout;
        const bool is_held =
            !can_ask || gc_checker_find_layout(self->heap, (gc_value){each->address}, &layout);
        if (each->address && is_held && is_intact(each)) self->seen.objects[kept++] = *each;
    }
    self->seen.object_count = kept;
}

/* A collector may move objects with code of its own, which tells nobody. */
static void find_if_moved(gc_value value) {
    gc_layout layout;
    if (gc_is_reference(value) && has_headers() && !object_at(value.bits) &&
        gc_checker_find_layout(self->heap, value, &layout) &&
        !scene_find(&self->seen, (object_number)layout.tag))
        add((scene_object){.address = value.bits, .number = (object_number)layout.tag});
}

static void find_through_root(void *context, const gc_root *root) {
    (void)context;
    find_if_moved((gc_value){root->word});
}

static void count_root(void *context, const gc_root *root) {
    (void)context;
    scene_object *object = object_at(root->word);
    if (object) object->roots++;
}

static void read_slots(scene_object *object) {
    const script_object *described = &self->plan->objects[object->number];
    for (size_t i = 0; i < described->drawn_count; i++)
        object->slots[i] = word_at(object->address, described->drawn[i] + has_headers());
}

/* The collector's own test has the last word, as an object may be born black, or too old to be collected. */
static void settle_colour(scene_object *object) {
    if (self->stage == AT_REST) object->colour = COLOUR_NONE;
    if (self->stage != TRACING || object->colour > COLOUR_WHITE || object->forwarding) return;
    const gc_phases *phases = self->phases;
    const bool survives = phases && phases->tracer->survived(phases->context, (gc_value){object->address});
    object->colour = survives ? COLOUR_BLACK : COLOUR_WHITE;
}

static void write_scene(scene_kind kind, object_number subject, bool can_ask) {
    forget_the_reclaimed(can_ask);
    if (can_ask) gc_walk_roots(self->heap, find_through_root, NULL);
    EACH_OBJECT(each) {
        read_slots(each);
        for (size_t i = 0; can_ask && i < SCRIPT_MAX_SLOTS; i++) find_if_moved((gc_value){each->slots[i]});
        if (gc_this_collector()->abilities.counts_references)
            each->count = (unsigned)(word_at(each->address, 0) >> GC_HEADER_OWN_SHIFT);
        each->roots = 0;
        settle_colour(each);
    }
    gc_walk_roots(self->heap, count_root, NULL);
    self->seen.kind = kind;
    self->seen.subject = subject;
    self->seen.spaces = gc_heap_spaces(self->heap);
    if (fwrite(&self->seen, sizeof self->seen, 1, stdout) != 1 || fflush(stdout) != 0)
        _exit(STEPPER_CANNOT_WRITE);
}

static void begin_tracing(void) {
    if (self->stage == TRACED) EACH_OBJECT(each) each->colour = COLOUR_NONE;
    self->stage = TRACING;
}

static bool has_unvisited_slots(scene_object *object) {
    read_slots(object);
    for (size_t i = 0; i < SCRIPT_MAX_SLOTS; i++) {
        const scene_object *target = object_at(object->slots[i]);
        if (target && (target->forwarding || target->colour == COLOUR_WHITE)) return true;
    }
    return false;
}

/* Within a pause, a collector may gather the slots of several objects before it follows any. */
static void finish_scanning(bool pause_ends) {
    EACH_OBJECT(each)
    if (each->colour == COLOUR_SCANNING && (pause_ends || !has_unvisited_slots(each)))
        each->colour = COLOUR_BLACK;
}

/* What a barrier shades shows in the scene after its operation. */
static void see_shaded(scene_object *object) {
    if (!object || object->colour == COLOUR_GREY) return;
    begin_tracing();
    object->colour = COLOUR_GREY;
    object->is_shaded_by_barrier = !self->heap->is_paused;
    if (self->heap->is_paused) write_scene(SCENE_SHADED, object->number, false);
}

/* Slots are also visited to log them, and to update them after tracing. */
static void see_scan(scene_object *object) {
    if (!object || !self->heap->is_paused || self->stage != TRACING) return;
    finish_scanning(false);
    object->colour = COLOUR_SCANNING;
    write_scene(SCENE_SCANS, object->number, false);
}

static void see_move(uint64_t from, uint64_t to, size_t bytes) {
    if (from == to) return;
    scene_object *first = object_at(from);
    if (first && word_at(from, 0) == to) {
        first->forwarding = to;
        add((scene_object){.address = to, .number = first->number, .colour = COLOUR_GREY});
        write_scene(SCENE_MOVED, first->number, false);
        return;
    }
    EACH_OBJECT(each) {
        if (each->address - from < bytes)
            each->address += to - from;
        else if (each->address - to < bytes)
            each->address = 0;
    }
    write_scene(SCENE_MOVED, 0, false);
}

static void see_all_traced(void) {
    EACH_OBJECT(each) {
        settle_colour(each);
        if (each->colour > COLOUR_WHITE) each->colour = COLOUR_BLACK;
    }
    self->stage = TRACED;
    self->phases = NULL;
    write_scene(SCENE_TRACED, 0, false);
}

void gc_watch(gc_sighting sighting) {
    pthread_mutex_lock(&lock);
    const uint64_t at = (uintptr_t)sighting.at;
    switch (sighting.deed) {
    case GC_DEED_BEGINS:
        begin_tracing();
        self->phases = sighting.at;
        break;
    case GC_DEED_SHADED:
        see_shaded(object_at(at));
        break;
    case GC_DEED_SCANS:
        see_scan(object_at(at));
        break;
    case GC_DEED_MOVED:
        see_move(at, (uintptr_t)sighting.to, sighting.bytes);
        break;
    case GC_DEED_TRACED:
        see_all_traced();
        break;
    }
    pthread_mutex_unlock(&lock);
}

static void before_pause(gc_heap *heap, gc_cause cause) {
    gc_verifier_before_pause(heap, cause);
    self->seen.cause = cause;
    if (cause != GC_CAUSE_SWEEP) write_scene(SCENE_PAUSE_BEGINS, 0, true);
}

static void after_pause(gc_heap *heap, const gc_pause *pause) {
    finish_scanning(true);
    if (self->stage == TRACED || pause->ends_collection) self->stage = AT_REST;
    self->seen.cause = pause->cause;
    self->seen.ends_collection = pause->ends_collection;
    write_scene(SCENE_PAUSE_ENDS, 0, true);
    gc_verifier_after_pause(heap, pause);
}

void witness_begin(gc_heap *heap, const script *plan) {
    self = gc_checker_reserve(sizeof *self);
    self->heap = heap;
    self->plan = plan;
    heap->inspector->before_pause = before_pause;
    heap->inspector->after_pause = after_pause;
}

scene *witness_scene(void) {
    return &self->seen;
}

void witness_note_birth(object_number number, gc_value object) {
    add((scene_object){.address = object.bits, .number = number});
}

void witness_write(scene_kind kind) {
    write_scene(kind, 0, true);
}
