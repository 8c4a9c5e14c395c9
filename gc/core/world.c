#include "gc/core/plan.h"

#include <stdatomic.h>

/* A few microseconds: longer than handing out a buffer takes, and shorter than going to sleep. */
enum { SPINS_FOR_THE_LOCK = 200 };

void gc_world_open(gc_world *world, bool is_shared) {
    *world = (gc_world){
        .is_shared = is_shared,
        .mutex = PTHREAD_MUTEX_INITIALIZER,
        .lists = PTHREAD_MUTEX_INITIALIZER,
        .unlocked = {PTHREAD_COND_INITIALIZER, PTHREAD_COND_INITIALIZER},
        .at_rest = PTHREAD_COND_INITIALIZER,
        .all_are_safe = PTHREAD_COND_INITIALIZER,
        .resumed = PTHREAD_COND_INITIALIZER,
    };
}

void gc_world_close(gc_world *world) {
    pthread_mutex_destroy(&world->mutex);
    pthread_mutex_destroy(&world->lists);
    pthread_cond_t *const conditions[] = {&world->unlocked[0], &world->unlocked[1], &world->at_rest,
                                          &world->all_are_safe, &world->resumed};
    for (size_t i = 0; i < sizeof conditions / sizeof(pthread_cond_t *); i++)
        pthread_cond_destroy(conditions[i]);
}

static void take_mutex(gc_world *world) {
    GC_YIELD_POINT();
    pthread_mutex_lock(&world->mutex);
}

static void drop_mutex(gc_world *world) {
    pthread_mutex_unlock(&world->mutex);
    GC_YIELD_POINT();
}

static void sleep_on(gc_world *world, pthread_cond_t *condition) {
    const int before = gc_put_off_cancelling();
    pthread_cond_wait(condition, &world->mutex);
    gc_restore_cancelling(before);
}

static bool is_locked(const gc_world *world) {
    return atomic_load_explicit(&world->is_locked, memory_order_relaxed);
}

static bool all_are_safe(const gc_world *world) {
    return world->running == (world->holder ? 1 : 0);
}

static void become_safe(gc_world *world) {
    GC_ASSERT(world->running > 0 && world->state != GC_WORLD_STOPPED);
    world->running--;
    if (world->state == GC_WORLD_STOPPING && all_are_safe(world)) pthread_cond_signal(&world->all_are_safe);
}

static void become_safe_here(gc_mutator_base *mutator) {
    if (gc_linked_plan.park) gc_linked_plan.park((gc_mutator *)mutator);
    become_safe(&mutator->heap->world);
}

/* The listener is called without the mutex. Returns what end_wait needs. */
static uint64_t begin_wait(gc_heap *heap) {
    const uint64_t pauses_before = heap->world.pauses_seen;
    drop_mutex(&heap->world);
    gc_heap_tell(heap, heap->options.thread_listener.wait_begins);
    take_mutex(&heap->world);
    return pauses_before;
}

/* It drops the mutex. */
static void end_wait(gc_heap *heap, uint64_t pauses_before) {
    gc_world *world = &heap->world;
    const gc_wait wait = {.for_pause = world->pauses_seen != pauses_before, .cause = world->last_cause};
    drop_mutex(world);
    const gc_thread_listener *listener = &heap->options.thread_listener;
    if (listener->wait_ends) listener->wait_ends(listener->context, &wait);
}

static void take_lock(gc_world *world, gc_mutator_base *mutator) {
    GC_ASSERT(!is_locked(world) && world->state == GC_WORLD_RUNS);
    atomic_store_explicit(&world->is_locked, true, memory_order_relaxed);
    world->holder = mutator;
    world->holding_thread = pthread_self();
}

static bool is_held_by_this_thread(const gc_world *world) {
    return is_locked(world) && pthread_equal(world->holding_thread, pthread_self());
}

void gc_world_lock(gc_heap *heap, gc_mutator_base *mutator) {
    gc_world *world = &heap->world;
    for (int spins = 0; spins < SPINS_FOR_THE_LOCK && is_locked(world); spins++) {
        if (mutator && gc_mutator_must_stop(mutator)) break;
        gc_spin_once();
    }
    take_mutex(world);
    if (!is_locked(world) && !world->waiters_owed) {
        take_lock(world, mutator);
        drop_mutex(world);
        return;
    }
    GC_ASSERT(!is_held_by_this_thread(world));
    const unsigned round = world->round;
    world->waiters++;
    if (mutator) become_safe_here(mutator);
    const uint64_t pauses_before = begin_wait(heap);
    while (is_locked(world) || (world->waiters_owed && round == world->round))
        sleep_on(world, &world->unlocked[round % 2]);
    world->waiters--;
    if (round != world->round) world->waiters_owed--;
    if (mutator) world->running++;
    take_lock(world, mutator);
    end_wait(heap, pauses_before);
}

static void publish_pause(gc_heap *heap) {
    gc_world *world = &heap->world;
    if (!world->holder_has_paused && world->state != GC_WORLD_STOPPED) return;
    world->pauses_seen++;
    world->last_cause = world->holder_has_paused ? heap->pause.cause : GC_CAUSE_STOP;
    world->holder_has_paused = false;
}

void gc_world_unlock(gc_heap *heap) {
    gc_world *world = &heap->world;
    gc_world_resume(heap);
    take_mutex(world);
    GC_ASSERT(is_held_by_this_thread(world));
    publish_pause(heap);
    if (world->holder_owes_turns && !world->waiters_owed) {
        world->round++;
        world->waiters_owed = world->waiters;
    }
    world->holder_owes_turns = false;
    world->holder = NULL;
    atomic_store_explicit(&world->is_locked, false, memory_order_relaxed);
    if (world->waiters) pthread_cond_signal(&world->unlocked[(world->round - (world->waiters_owed > 0)) % 2]);
    pthread_cond_broadcast(&world->at_rest);
    drop_mutex(world);
}

void gc_world_stop(gc_heap *heap) {
    gc_world *world = &heap->world;
    if (!world->is_shared || world->state == GC_WORLD_STOPPED) return;
    gc_heap_tell(heap, heap->options.thread_listener.stop_begins);
    take_mutex(world);
    GC_ASSERT(is_held_by_this_thread(world));
    world->state = GC_WORLD_STOPPING;
    GC_EACH_MUTATOR (mutator, heap) gc_mutator_set_due(mutator, GC_DUE_STOP, true);
    pthread_cond_broadcast(&world->at_rest);
    while (!all_are_safe(world)) sleep_on(world, &world->all_are_safe);
    world->state = GC_WORLD_STOPPED;
    drop_mutex(world);
    gc_heap_tell(heap, heap->options.thread_listener.stop_reached);
}

/* The parked count as running from here, before they wake, so each gets on before the next stop. */
void gc_world_resume(gc_heap *heap) {
    gc_world *world = &heap->world;
    if (world->state != GC_WORLD_STOPPED) return;
    GC_ASSERT(!heap->is_paused);
    take_mutex(world);
    GC_EACH_MUTATOR (mutator, heap) gc_mutator_set_due(mutator, GC_DUE_STOP, false);
    publish_pause(heap);
    world->state = GC_WORLD_RUNS;
    world->running += world->parked;
    world->parked = 0;
    world->stops_ended++;
    drop_mutex(world);
    pthread_cond_broadcast(&world->resumed);
    gc_heap_tell(heap, heap->options.thread_listener.stop_ends);
}

/* For a safe mutator. It drops the mutex, and returns running. */
static void wait_for_resumption(gc_heap *heap) {
    gc_world *world = &heap->world;
    const uint64_t stops_ended = world->stops_ended;
    world->parked++;
    const uint64_t pauses_before = begin_wait(heap);
    while (world->stops_ended == stops_ended) sleep_on(world, &world->resumed);
    end_wait(heap, pauses_before);
}

void gc_world_park(gc_mutator_base *mutator) {
    gc_world *world = &mutator->heap->world;
    take_mutex(world);
    if (world->state == GC_WORLD_RUNS || world->holder == mutator) {
        drop_mutex(world);
        return;
    }
    become_safe_here(mutator);
    wait_for_resumption(mutator->heap);
}

void gc_world_leave(gc_mutator_base *mutator) {
    gc_world *world = &mutator->heap->world;
    take_mutex(world);
    mutator->has_left = true;
    become_safe(world);
    drop_mutex(world);
}

void gc_world_enter(gc_mutator_base *mutator) {
    gc_world *world = &mutator->heap->world;
    take_mutex(world);
    mutator->has_left = false;
    if (world->state != GC_WORLD_RUNS) {
        wait_for_resumption(mutator->heap);
        return;
    }
    world->running++;
    drop_mutex(world);
}

void gc_world_admit(gc_mutator_base *mutator) {
    gc_world *world = &mutator->heap->world;
    take_mutex(world);
    world->attached++;
    world->running++;
    world->holder = mutator;
    drop_mutex(world);
}

void gc_world_dismiss(gc_mutator_base *mutator) {
    gc_world *world = &mutator->heap->world;
    take_mutex(world);
    GC_ASSERT(world->state == GC_WORLD_RUNS);
    world->attached--;
    world->running--;
    world->holder = NULL;
    mutator->thread = 0;
    drop_mutex(world);
}

bool gc_world_is_held_by_this_thread(gc_heap *heap) {
    take_mutex(&heap->world);
    const bool is_held = is_held_by_this_thread(&heap->world);
    drop_mutex(&heap->world);
    return is_held;
}

bool gc_world_stop_for_this_thread(gc_heap *heap) {
    if (!heap->world.is_shared) return false;
    const bool was_held = gc_world_is_held_by_this_thread(heap);
    if (!was_held) gc_world_lock(heap, gc_mutator_of_this_thread(heap));
    gc_world_stop(heap);
    heap->world.holder_owes_turns = true;
    return !was_held;
}

static gc_world *world_of(const gc_heap *heap) {
    return (gc_world *)(uintptr_t)&heap->world;
}

/* A holder that waits for the others to stop cannot go on without the mutex. */
void gc_look_begin(const gc_heap *heap) {
    gc_world *world = world_of(heap);
    if (!world->is_shared) return;
    take_mutex(world);
    while (is_locked(world) && world->state != GC_WORLD_STOPPING && !is_held_by_this_thread(world))
        sleep_on(world, &world->at_rest);
}

void gc_look_end(const gc_heap *heap) {
    if (heap->world.is_shared) drop_mutex(world_of(heap));
}
