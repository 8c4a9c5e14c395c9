/* A heap's life, and the calls that pass from the interface to the linked collector. */
#include "gc/core/plan.h"
#include "gc/parts/memory/os.h"

#include <errno.h>
#include <gclab/gc.h>

enum { SMALLEST_HEAP_BYTES = 16 * 1024 };

static const gc_plan *const plan = &gc_linked_plan;

const gc_collector *gc_this_collector(void) {
    return &plan->collector;
}

static bool read_settings(const char *text, gc_settings *settings, gc_error *error) {
    const gc_collector *collector = &plan->collector;
    if (!gc_settings_parse(collector->settings, collector->name, text, settings, error)) return false;
    for (size_t i = 0; collector->settings && collector->settings[i].name; i++) {
        const gc_setting *setting = &collector->settings[i];
        if (setting->selects_build && strcmp(setting->default_text, settings->values[i].text) != 0)
            return GC_FAIL(error, GC_ERROR_INPUT,
                           "%s: this library is built for %s=%s; %s=%s has one of its own", collector->name,
                           setting->name, setting->default_text, setting->name, settings->values[i].text);
    }
    return true;
}

static bool is_one_heap_too_many(void) {
    static bool opened_one;
    if (!plan->collector.abilities.single_heap) return false;
    if (opened_one) return true;
    opened_one = true;
    return false;
}

static bool lack_address_space(size_t bytes, gc_error *error) {
    return GC_FAIL(error, GC_ERROR_MEMORY,
                   "%s: cannot reserve address space for a heap of %zu bytes; see ulimit -v",
                   plan->collector.name, bytes);
}

static bool start(gc_heap *heap, gc_error *error) {
    const size_t bytes = heap->options.heap_bytes;
    const char *name = plan->collector.name;
    if (bytes > gc_os_memory_bytes())
        return GC_FAIL(error, GC_ERROR_MEMORY, "%s: a heap of %zu bytes is more than this machine's memory",
                       name, bytes);
    if (bytes < SMALLEST_HEAP_BYTES)
        return GC_FAIL(error, GC_ERROR_MEMORY, "%s cannot start in a heap of %zu bytes", name, bytes);
    if (!gc_mutators_open(heap)) return GC_FAIL(error, GC_ERROR_MEMORY, "out of memory");
    if (is_one_heap_too_many())
        return GC_FAIL(error, GC_ERROR_INPUT, "%s allows one heap in a process", name);
    if (!plan->outside_allocator &&
        !gc_budget_open(&heap->budget, &heap->options, plan->heap_struct_bytes + gc_mutators_bytes(heap)))
        return lack_address_space(bytes, error);
    const bool has_large_space =
        plan->outside_allocator ||
        gc_large_space_open(&heap->large, &heap->budget, plan->collector.abilities.generational,
                            heap->options.check);
    gc_weak_open(&heap->weak, plan->collector.abilities.headers, (uintptr_t)heap->large.start);
    errno = 0;
    if (has_large_space && plan->start(heap)) return true;
    if (errno == ENOMEM) return lack_address_space(bytes, error);
    if (errno == EAGAIN)
        return GC_FAIL(error, GC_ERROR_MEMORY, "%s cannot start its threads; see ulimit -u and -v", name);
    return GC_FAIL(error, GC_ERROR_MEMORY, "%s cannot start in a heap of %zu bytes with these settings", name,
                   bytes);
}

static bool may_open(const gc_options *options, bool checked, gc_error *error) {
    if (!checked && (options->check || options->stress_interval || options->meter_footprint))
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "check, stress_interval and meter_footprint need a build with -DGCLAB_CHECKED");
    if (options->max_mutators > GC_MAX_MUTATORS)
        return GC_FAIL(error, GC_ERROR_INPUT, "max_mutators is %u; the most is %d", options->max_mutators,
                       GC_MAX_MUTATORS);
    if (options->max_mutators > 1 && !plan->collector.abilities.several_mutators)
        return GC_FAIL(error, GC_ERROR_INPUT, "%s allows one mutator at a time, and max_mutators is %u",
                       plan->collector.name, options->max_mutators);
    return true;
}

static void release(gc_heap *heap) {
    gc_mutators_close(heap);
    gc_budget_close(&heap->budget);
    gc_world_close(&heap->world);
    gc_os_release(heap, plan->heap_struct_bytes);
}

gc_heap *gc_heap_open(const gc_options *options, bool checked, gc_error *error) {
    gc_options given = options ? *options : (gc_options){0};
    gc_settings settings;
    if (!read_settings(given.settings, &settings, error) || !may_open(&given, checked, error) ||
        !gc_sizing_complete_options(&given, error))
        return NULL;
    gc_heap *heap = gc_os_reserve(plan->heap_struct_bytes);
    if (!heap) {
        gc_error_set(error, GC_ERROR_MEMORY, "out of memory");
        return NULL;
    }
    if (checked) gc_assertions_are_on = true;
    heap->options = given;
    heap->options.settings = NULL;
    if (!given.max_mutators) heap->options.max_mutators = 1;
    gc_world_open(&heap->world, given.max_mutators > 1 || plan->collector.abilities.concurrent);
    heap->settings = settings;
    heap->pages = gc_page_policy_for(&heap->options);
    heap->last_collected = GC_OLD;
    if (start(heap, error)) return heap;
    release(heap);
    return NULL;
}

void gc_heap_close(gc_heap *heap) {
    if (!heap) return;
    if (plan->stop) plan->stop(heap);
    release(heap);
}

static gc_object *allocate_in_large_space(gc_mutator *mutator, gc_layout layout) {
    gc_heap *heap = gc_heap_of(mutator);
    gc_object *object = gc_large_space_allocate(&heap->large, layout);
    if (object) return object;
    gc_heap_collect(heap);
    return gc_large_space_allocate(&heap->large, layout);
}

gc_object *gc_heap_allocate_large(gc_mutator *mutator, size_t values, size_t bytes) {
    gc_heap *heap = gc_heap_of(mutator);
    const gc_layout layout = gc_mixed(values, bytes);
    if (!gc_layout_is_possible(layout)) return NULL;
    if (!plan->outside_allocator && gc_layout_bytes(layout) > heap->options.max_heap_bytes) return NULL;
    gc_heap_lock(heap, gc_base_of(mutator));
    gc_object *object =
        (plan->allocate_large ? plan->allocate_large : allocate_in_large_space)(mutator, layout);
    gc_heap_unlock(heap);
    return object;
}

void gc_heap_collect(gc_heap *heap) {
    if (plan->collect) plan->collect(heap);
}

void gc_heap_step(gc_heap *heap) {
    (plan->step ? plan->step : gc_heap_collect)(heap);
}

void gc_heap_poll(gc_heap *heap) {
    (plan->poll ? plan->poll : gc_heap_step)(heap);
}

static void run_locked(gc_mutator_base *mutator, void (*work)(gc_heap *)) {
    gc_heap_lock(mutator->heap, mutator);
    work(mutator->heap);
    gc_heap_unlock(mutator->heap);
}

/* Another thread may have done it meanwhile. */
static void poll_if_still_due(gc_heap *heap) {
    if (heap->work_is_due) gc_heap_poll(heap);
}

void gc_mutator_poll(gc_mutator_base *mutator) {
    gc_safepoint(mutator);
    if (mutator->heap->work_is_due) run_locked(mutator, poll_if_still_due);
}

static void step_as_asked(gc_heap *heap) {
    gc_heap_step(heap);
    heap->world.holder_owes_turns = true;
}

void gc_mutator_step(gc_mutator_base *mutator) {
    run_locked(mutator, step_as_asked);
}

void gc_mutator_collect(gc_mutator_base *mutator) {
    run_locked(mutator, gc_heap_collect);
}

gc_work gc_heap_work(const gc_heap *heap) {
    gc_look_begin(heap);
    gc_work work = heap->work;
    work.heap_bytes = work.peak_heap_bytes = GC_NOT_MEASURED;
    if (!plan->outside_allocator) {
        work.peak_footprint_bytes = heap->budget.peak_bytes;
        work.heap_bytes = heap->budget.limit_bytes;
        work.peak_heap_bytes = heap->budget.sizing.peak_bytes;
    }
    work.swept_bytes += heap->large.swept_bytes;
    for (unsigned number = 0; number < heap->options.max_mutators; number++)
        work.barrier_slow_paths +=
            __atomic_load_n(&gc_mutator_numbered(heap, number)->slow_barriers, __ATOMIC_RELAXED);
    if (plan->add_work) plan->add_work(heap, &work);
    gc_look_end(heap);
    return work;
}

gc_census gc_heap_census(gc_heap *heap) {
    gc_census census = {0};
    /* Allocating by hand is no safepoint, so a stop might never be reached. */
    if (plan->collector.abilities.needs_frees) {
        gc_look_begin(heap);
        plan->count(heap, &census);
        gc_look_end(heap);
        return census;
    }
    const bool has_locked = gc_world_stop_for_this_thread(heap);
    gc_mutators_retire(heap);
    gc_large_space_count(&heap->large, &census);
    plan->count(heap, &census);
    census = gc_weak_leave_out_tables(&heap->weak, census);
    if (has_locked) gc_heap_unlock(heap);
    return census;
}
