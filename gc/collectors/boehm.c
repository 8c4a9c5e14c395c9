/* The Boehm-Demers-Weiser collector (libgc), set up as its manual advises for speed: inline allocation,
 * pointer-free objects declared as such, no interior pointers from the heap, and no scan of static data. A
 * fixed heap is made whole at the start, and collected only when full. One that resizes follows libgc's rule.
 *
 * Several mutators stop at gclab's safepoints and call libgc with the heap's lock held. Signals, which
 * libgc stops threads with, would interrupt a blocking call, or a change to the lists of roots.
 *
 * Invariant: an object is kept if a word of the registers, the C stacks or the globals is an address inside
 * it, or a word of a kept object that has slots is a reference to it. */
#include "gc/core/plan.h"
#include "gc/parts/memory/libgc_pages.h"
#include "gc/parts/memory/os.h"
#include "gc/parts/roots/stacks.h"
#include "gc/parts/tracing/libgc_tracer.h"

#define GC_THREADS
#define GC_NO_THREAD_REDIRECTS
#include <gc/gc.h>
#include <gc/gc_inline.h>
#include <gc/gc_mark.h>
#include <gclab/gc.h>
#include <stdlib.h>

/* libgc's limit leaves out the header and mark bytes of each block, its mark stack and its black lists. */
enum { BLOCK_BYTES = 4096, BLOCK_METADATA_BYTES = 352, FIXED_METADATA_BYTES = 384 * 1024 };

typedef struct boehm {
    gc_heap heap;
    size_t room_bytes; /* in a heap that resizes, once it is far too large; else 0 */
    /* libgc aborts if it has no room to register a thread, so this object keeps that room in between. */
    void *registration;
    size_t registration_bytes;
} boehm;

typedef struct boehm_mutator {
    gc_mutator inlined;
    gc_stacks stacks;
    gc_libgc_link
        *pointer_free[GC_LIBGC_LISTS]; /* among several, in place of libgc's lists for each thread */
} boehm_mutator;

/* libgc has one heap to a process, and its callbacks take no argument. */
static boehm *the_heap;

gc_touched_pool *gc_libgc_pool;
const gc_page_policy *gc_libgc_growth;

static bool resizes(const gc_heap *heap) {
    return heap->options.max_heap_bytes > heap->options.heap_bytes;
}

static void push_all(gc_heap *heap, const void *start, const void *end) {
    (void)heap;
    GC_push_all_eager((void *)(uintptr_t)start, (void *)(uintptr_t)end);
}

static void push_sets(const gc_globals *set) {
    for (; set; set = set->next) GC_push_all_eager(set->roots, set->roots + set->count);
}

static bool owns(const gc_heap *heap, const void *page) {
    (void)heap;
    return GC_is_heap_ptr(page);
}

/* It stands in for libgc's scan of its threads' stacks, which knows of no coroutines. */
static void push_roots(void) {
    if (!the_heap) return;
    GC_EACH_MUTATOR (mutator, &the_heap->heap) {
        gc_stacks *stacks = &((boehm_mutator *)mutator)->stacks;
        if (mutator == gc_heap_holder(mutator->heap))
            gc_stacks_scan(stacks, mutator->heap, push_all, owns);
        else
            gc_stacks_scan_safe(stacks, mutator, push_all, owns);
    }
    GC_push_all_eager(&the_heap->registration, &the_heap->registration + 1);
    push_sets(the_heap->heap.roots.globals);
    push_sets(the_heap->heap.roots.ranges);
}

static void register_thread(boehm *self, const gc_stacks *stacks) {
    GC_free(self->registration);
    self->registration = NULL;
    GC_register_my_thread(&(struct GC_stack_base){.mem_base = (void *)stacks->thread_end});
}

static void unregister_thread(boehm *self) {
    GC_unregister_my_thread();
    if (self->registration_bytes)
        self->registration = GC_generic_malloc(self->registration_bytes, GC_I_NORMAL);
}

/* libgc knows one thread at most, so it never signals another, or one that has ended: that of a sole mutator,
 * or else the one that may collect. */
static bool attach(gc_mutator *mutator) {
    gc_stacks *stacks = &((boehm_mutator *)mutator)->stacks;
    if (!gc_stacks_attach(stacks)) return false;
    if (!gc_heap_is_shared(mutator->base.heap)) register_thread(the_heap, stacks);
    /* Setting up leaves addresses in the heap where the program's frames will lie, gaps and all. */
    gc_stacks_wipe_dead();
    return true;
}

static void detach(gc_mutator *mutator) {
    (void)mutator;
    if (GC_thread_is_registered()) unregister_thread(the_heap);
}

/* True if unregister_thread must follow. */
static bool register_holder(gc_heap *heap) {
    if (!gc_heap_is_shared(heap) || GC_thread_is_registered()) return false;
    register_thread(the_heap, &((boehm_mutator *)gc_heap_holder(heap))->stacks);
    return true;
}

static void collect(gc_heap *heap) {
    const bool has_registered = register_holder(heap);
    gc_stacks_wipe_dead();
    if (resizes(heap))
        GC_gcollect_and_unmap();
    else
        GC_gcollect();
    if (has_registered) unregister_thread(the_heap);
}

/* The lists are no roots, so the next collection takes back what is left in them. */
static void retire(gc_mutator *mutator) {
    memset(mutator->free, 0, sizeof mutator->free);
    memset(((boehm_mutator *)mutator)->pointer_free, 0, sizeof((boehm_mutator *)mutator)->pointer_free);
}

/* libgc would go on filling all that it has, and so never find a block idle for long enough to unmap it. */
static void note_surplus(boehm *self) {
    const size_t used_bytes = GC_get_heap_size() - GC_get_free_bytes();
    const size_t room_bytes =
        gc_max(used_bytes / 100 * self->heap.options.headroom_percent, self->heap.options.heap_bytes);
    const bool has_surplus =
        resizes(&self->heap) && !self->heap.pages.keeps && GC_get_free_bytes() > 2 * room_bytes;
    self->room_bytes = has_surplus ? room_bytes : 0;
}

static void on_event(GC_EventType event) {
    if (event == GC_EVENT_START) {
        gc_pause_begin(&the_heap->heap, GC_CAUSE_FULL);
        gc_mutators_retire(&the_heap->heap);
    } else if (event == GC_EVENT_MARK_END) {
        gc_libgc_resolve_weak_objects(&the_heap->heap);
    } else if (event == GC_EVENT_END) {
        note_surplus(the_heap);
        gc_pause_ends_collection(&the_heap->heap);
        gc_pause_end(&the_heap->heap);
    }
}

static void *try_allocate_many(size_t bytes) {
    void *list = NULL;
    GC_generic_malloc_many(bytes, GC_I_NORMAL, &list);
    return list;
}

static void *try_allocate_many_pointer_free(size_t bytes) {
    void *list = NULL;
    GC_generic_malloc_many(bytes, GC_I_PTRFREE, &list);
    return list;
}

/* GC_set_max_retries will not do: libgc resets its count of failures only when a small object is allocated
 * singly, so a program that makes only other kinds would get one collection in all. */
static void *allocate_or_collect(gc_mutator *mutator, void *(*try_allocate)(size_t), size_t bytes) {
    gc_stacks_note(&((boehm_mutator *)mutator)->stacks, &mutator->base);
    gc_heap_lock(&the_heap->heap, &mutator->base);
    const bool has_registered = resizes(&the_heap->heap) && register_holder(&the_heap->heap);
    if (the_heap->room_bytes && GC_get_bytes_since_gc() > the_heap->room_bytes) collect(&the_heap->heap);
    void *memory = try_allocate(bytes);
    if (!memory) {
        collect(&the_heap->heap);
        memory = try_allocate(bytes);
    }
    if (has_registered) unregister_thread(the_heap);
    gc_heap_unlock(&the_heap->heap);
    return memory;
}

gc_libgc_link *gc_libgc_allocate_many(gc_mutator *mutator, size_t granules) {
    return allocate_or_collect(mutator, try_allocate_many, granules * GC_LIBGC_GRANULE_BYTES);
}

static void *allocate_pointer_free(gc_mutator *mutator, size_t bytes) {
    const size_t granules = gc_max(1, gc_divide_up(bytes, GC_LIBGC_GRANULE_BYTES));
    if (!gc_heap_is_shared(mutator->base.heap) || granules >= GC_LIBGC_LISTS)
        return allocate_or_collect(mutator, GC_malloc_atomic, bytes);
    gc_libgc_link **list = &((boehm_mutator *)mutator)->pointer_free[granules];
    gc_libgc_link *object = *list ? *list
                                  : allocate_or_collect(mutator, try_allocate_many_pointer_free,
                                                        granules * GC_LIBGC_GRANULE_BYTES);
    if (object) *list = object->next;
    return object;
}

void *gc_libgc_allocate(gc_mutator *mutator, size_t bytes, bool has_slots) {
    if (bytes > mutator->base.heap->options.max_heap_bytes) return NULL;
    if (has_slots) return allocate_or_collect(mutator, GC_malloc, bytes);
    void *words = allocate_pointer_free(mutator, bytes);
    if (words) gc_zero_words(words, bytes);
    return words;
}

/* By taking every block as an object and freeing it again. */
static void touch_heap(size_t bytes) {
    void *whole = GC_malloc_atomic_ignore_off_page(bytes - bytes / 64 - BLOCK_BYTES);
    if (whole) gc_os_touch(whole, GC_size(whole));
    GC_free(whole);
    /* Cutting it into single blocks makes libgc set up their headers too. */
    while (GC_get_free_bytes() > 0 && GC_malloc_atomic(BLOCK_BYTES)) continue;
    GC_gcollect();
}

static size_t block_bytes_within(size_t budget_bytes) {
    return gc_excess(budget_bytes, FIXED_METADATA_BYTES) / (BLOCK_BYTES + BLOCK_METADATA_BYTES) * BLOCK_BYTES;
}

/* libgc collects once it has allocated twice the live data that has pointers, over a whole number. */
static void allow_growth(gc_heap *heap) {
    GC_set_max_heap_size(gc_max(GC_get_heap_size(), block_bytes_within(heap->options.max_heap_bytes)));
    GC_set_free_space_divisor(gc_max(1, 200 / heap->options.headroom_percent));
    GC_set_min_bytes_allocd(heap->options.heap_bytes / 2);
    GC_set_disable_automatic_collection(0);
    if (heap->pages.keeps) gc_libgc_growth = &heap->pages;
}

/* libgc does not say how large its record of a thread is. */
static void keep_room_to_register(boehm *self) {
    const size_t bytes_before = GC_get_total_bytes();
    register_thread(self, &(gc_stacks){.thread_end = (uintptr_t)__builtin_frame_address(0)});
    self->registration_bytes = GC_get_total_bytes() - bytes_before;
    unregister_thread(self);
}

static bool start(gc_heap *heap) {
    GC_set_all_interior_pointers(0);
    GC_set_no_dls(1);
    GC_set_warn_proc(GC_ignore_warn_proc);
    /* Freed pages stay resident, as every other heap's do. libgc has no call for this. */
    if (heap->pages.keeps || !resizes(heap)) setenv("GC_UNMAP_THRESHOLD", "0", false);
    GC_set_markers_count(1);
    GC_init();
    /* A tagged object starts after its label. */
    GC_register_displacement(GC_WORD_BYTES);
    GC_register_displacement(3 * sizeof(gc_value));
    const size_t added_bytes = gc_excess(block_bytes_within(heap->options.heap_bytes), GC_get_heap_size());
    if (!added_bytes || !GC_expand_hp(added_bytes)) return false;
    GC_set_max_heap_size(GC_get_heap_size());
    GC_set_disable_automatic_collection(1);
    touch_heap(added_bytes);
    /* As under GC_DONT_GC. libgc would abort when it could not register the thread. */
    if (GC_get_free_bytes() == 0) return false;
    if (resizes(heap)) allow_growth(heap);
    static gc_touched_pool pool;
    if (heap->pages.keeps && gc_touched_pool_open(&pool, heap->pages.spare_bytes)) gc_libgc_pool = &pool;

    the_heap = (boehm *)heap;
    GC_set_push_other_roots(push_roots);
    GC_set_on_collection_event(on_event);
    GC_allow_register_threads();
    GC_unregister_my_thread();
    keep_room_to_register(the_heap);
    return true;
}

static void stop(gc_heap *heap) {
    GC_EACH_MUTATOR (mutator, heap) detach((gc_mutator *)mutator);
    GC_set_on_collection_event(NULL);
    the_heap = NULL;
    gc_libgc_growth = NULL;
}

static void count_one(void *object, size_t bytes, void *census) {
    (void)object, (void)bytes;
    ((gc_census *)census)->objects++;
}

static void *count_marked(void *census) {
    GC_enumerate_reachable_objects_inner(count_one, census);
    return NULL;
}

static void count(gc_heap *heap, gc_census *census) {
    (void)heap;
    GC_call_with_alloc_lock(count_marked, census);
    census->bytes = GC_NOT_MEASURED;
}

/* In whole blocks, as it finds their free objects only when allocation reaches them. */
static uint64_t used_bytes(const gc_heap *heap) {
    (void)heap;
    return GC_get_obtained_from_os_bytes() - GC_get_free_bytes() - GC_get_unmapped_bytes();
}

static void add_work(const gc_heap *heap, gc_work *work) {
    work->traced_bytes = work->swept_bytes = GC_NOT_MEASURED;
    work->peak_footprint_bytes = work->collections ? GC_get_obtained_from_os_bytes() : used_bytes(heap);
    work->heap_bytes = work->peak_heap_bytes = heap->options.heap_bytes;
    if (!resizes(heap)) return;
    work->peak_heap_bytes = GC_get_obtained_from_os_bytes();
    work->heap_bytes = work->peak_heap_bytes - GC_get_unmapped_bytes();
}

const gc_plan gc_linked_plan = {
    .collector =
        {
            .name = "boehm",
            .summary = "The Boehm-Demers-Weiser conservative collector (libgc)",
            .abilities = {.reclaims_cycles = true,
                          .conservative = true,
                          .single_heap = true,
                          .weak_objects = true,
                          .resizes = true,
                          .pins_any_object = true,
                          .several_mutators = true},
        },
    .heap_struct_bytes = sizeof(boehm),
    .mutator_bytes = sizeof(boehm_mutator),
    .outside_allocator = true,
    .start = start,
    .stop = stop,
    .attach = attach,
    .detach = detach,
    .retire = retire,
    .collect = collect,
    .park = gc_stacks_park,
    .count = count,
    .used_bytes = used_bytes,
    .add_work = add_work,
};
