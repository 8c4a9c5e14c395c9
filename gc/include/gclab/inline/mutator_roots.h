/* The roots that belong to one mutator, and what the inlined operations on roots call in the library. */
#ifndef GCLAB_INLINE_MUTATOR_ROOTS_H
#define GCLAB_INLINE_MUTATOR_ROOTS_H

#include <gclab/inline/races.h>
#include <gclab/roots.h>

/* A frame's address of its roots has this bit set while it bears a seal. */
enum { GC_FRAME_SEALED = 1 };

GC_INLINE gc_root *gc_frame_roots(const gc_frame *frame) {
    return (gc_root *)((uintptr_t)frame->roots & ~(uintptr_t)GC_FRAME_SEALED);
}

/* When a root was last written, by its address. Addresses share the cards in turn. More and smaller ones
 * rescan less, and take more of the budget. */
enum { GC_ROOT_CARD_SHIFT = 14, GC_ROOT_CARDS = 128 };

typedef struct gc_root_cards {
    uint64_t now;
    uint64_t written_at[GC_ROOT_CARDS];
} gc_root_cards;

GC_INLINE void gc_root_cards_stamp(gc_root_cards *cards, const void *root) {
    GC_RACY_WRITE(cards->written_at[((uintptr_t)root >> GC_ROOT_CARD_SHIFT) % GC_ROOT_CARDS], cards->now);
}

typedef struct gc_mutator_roots {
    gc_frame *frames;            /* of the running coroutine */
    uintptr_t watched_from;      /* the barrier on roots ignores those below */
    unsigned long long watching; /* all ones while any is watched, or else zero: Note [free barrier] */
    const gc_root *filling;      /* by the gc_new that is on its slow path */
    gc_root_cards *cards;        /* the heap's */
    struct gc_ledger *ledger;
    gc_root returned;
    gc_coroutine *running, *suspended;
    gc_coroutine of_thread;
    void *left_frame; /* what gc_stacks_save_frame copied */
    size_t left_frame_bytes, left_frame_capacity;
    uint32_t frames_pushed; /* the checked build's */
} gc_mutator_roots;

GC_INLINE void gc_roots_watch_from(gc_mutator_roots *own, uintptr_t lowest) {
    own->watched_from = lowest;
    own->watching = lowest == UINTPTR_MAX ? 0 : ~0ULL;
}

/* NOLINTNEXTLINE(bugprone-macro-parentheses): `each` is declared here. */
#define GC_EACH_SUSPENDED(each, roots) for (gc_coroutine *each = (roots)->suspended; each; each = each->next)

void gc_globals_link(gc_heap *heap, gc_globals *globals, gc_root *roots, size_t count);
void gc_globals_unlink(gc_heap *heap, gc_globals *globals);
void gc_range_link(gc_heap *heap, gc_range *range, gc_root *roots, size_t capacity);

void gc_coroutine_link(gc_mutator_roots *own, gc_coroutine *coroutine, const void *stack, size_t stack_bytes);
void gc_coroutine_unlink(gc_coroutine *coroutine);
void gc_coroutine_resume(gc_mutator_roots *own, gc_coroutine *coroutine);
void gc_coroutine_save_registers(gc_coroutine *coroutine);

/* parts/roots/ledger.c. Only the first two are for when there may be none. */
void gc_ledger_open(gc_mutator_roots *own);
void gc_ledger_close(gc_mutator_roots *own);
void gc_ledger_enter(gc_mutator_roots *own, gc_root *roots, uint64_t map);
void gc_ledger_leave(gc_mutator_roots *own, const gc_root *roots, uint64_t map);
void gc_ledger_write(gc_mutator_roots *own, const gc_root *root, gc_value value);
/* Removes the coroutine's newest entry, and returns what that root held. */
gc_value gc_ledger_take(gc_mutator_roots *own, gc_coroutine *coroutine);

#endif
