# shellcheck shell=sh
# plant NAME PROGRAM FILE OLD NEW: with OLD, which gc/FILE has once, replaced by NEW, the test PROGRAM must fail.

plant 'barrier: a slot is not remembered' suite-generational parts/generations/remset_slots.c \
    'if (!is_young(mutator, *old))' 'if (gc_is_null(*old))'
plant 'barrier: large owners are skipped' suite-sticky-immix include/gclab/inline/sticky.h \
    '&& gc_is_reference(value))' '&& gc_is_reference(value) && !(owner->header & GC_HEADER_LARGE))'
plant 'barrier: it stays idle after full collections' suite-sticky-immix collectors/sticky_immix.c \
    'self->payoff.fulls_due > 1 ? 0' 'self->payoff.fulls_due ? 0'
plant 'barrier: the wrong value is shaded' suite-incremental include/gclab/inline/shading.h \
    'GC_SHADES_NEW_VALUE ? value : *slot' 'value'
plant 'barrier: gc_init does not shade' suite-incremental-update include/gclab/inline/shading.h \
    'if (GC_SHADES_NEW_VALUE) gc_shade_if_marking(mutator, value);' ''
plant 'barrier: a weak read does not shade' suite-incremental collectors/incremental.c \
    'gc_shade_if_marking(mutator, value);' ''

plant 'root: suspended coroutines are not scanned' suite-marksweep core/roots.h \
    'gc_scan_frames(each->frames, visit, context);' 'continue;'
plant 'root: ranges are not scanned' suite-markcompact core/roots.h \
    'gc_scan_sets(heap->roots.ranges, visit, context);' ''
plant 'root: a write to a sealed root is not noted' suite-generational include/gclab/inline/roots.h \
    'gc_root_cards_stamp(own->cards, root);' ''
plant 'root: unwinding keeps its counts' suite-refcount include/gclab/inline/roots.h \
    'gc_count_down(mutator, gc_ledger_take(' '(void)(mutator, gc_ledger_take('
plant 'root: a returned value is not held' suite-refcount include/gclab/inline/roots.h \
    'if (old.bits == value.bits) return;' 'return;'

plant 'mark: new objects are white during a cycle' suite-incremental collectors/incremental.c \
    'sets_marks_of_new_cells = next == MARKING' 'sets_marks_of_new_cells = false'
plant 'mark: large objects keep their old marks' suite-semispace collectors/semispace.c \
    'gc_large_space_unmark(&heap->large);' ''
plant 'move: slots of large objects are not updated' suite-markcompact parts/tracing/compactor.c \
    'update_large(compactor);' ''
plant 'move: a copy loses its hash' suite-semispace parts/tracing/copier.h \
    'object->header = (uintptr_t)copy;' \
    '((gc_object *)copy)->header = header << 16 >> 16; object->header = (uintptr_t)copy;'
plant 'move: promotion in place loses eden' suite-generational parts/spaces/nursery.c \
    'generations->top = generations->boundaries.young = generations->eden.start = generations->eden.top;' \
    'generations->eden.top = generations->eden.start;'
plant 'move: a pinned object is evacuated' suite-immix parts/spaces/line_marker.c \
    'gc_marker_shade(marker, (gc_value){pin->root.word});' '(void)pin;'

plant 'count: gc_init misses an increment' suite-refcount include/gclab/inline/counted.h \
    'gc_barrier_init(gc_mutator *mutator, gc_value value) {' 'gc_barrier_init(gc_mutator *mutator, gc_value value) { return;'
plant 'count: a store misses a decrement' suite-refcount include/gclab/inline/counted.h \
    'gc_count_down(mutator, old);' ''
plant 'count: dead cycles keep their counts on survivors' suite-refcount-backup collectors/refcount_backup.c \
    'gc_counting_forget_reference(self, gc_object_of(*slot));' '(void)self;'
plant 'count: a logged object is not logged again' suite-refcount-deferred parts/counting/deferred_counts.c \
    '(stale / EPOCH))) | GC_HEADER_UNLOGGED;' '(stale / EPOCH)));'
plant 'count: a slot that was null is taken for unchanged' suite-refcount-deferred parts/counting/change_log.h \
    'if (before.bits == slot->bits) return;' 'if (before.bits == slot->bits || !before.bits) return;'
plant 'count: a cascade overlooks a waiting increment' suite-refcount parts/counting/counting.c \
    'if (!state->is_long && GC_UNLIKELY(gc_cancel_increment(state->mutator, object))) return false;' '(void)state;'
plant 'count: the recent dead are taken for live' unpoisoned-refcount parts/counting/counting.c \
    'gc_recent_dead_free(&heap_of(mutator)->base);' ''

plant 'weak: a dead key is not cleared' suite-marksweep parts/tracing/phases.c \
    'fields->key = fields->value = gc_null();' ''
plant 'weak: every value is kept, as if strong' suite-marksweep parts/tracing/phases.c \
    'else if (!survived(phases, fields->key))' 'else if (false)'
plant 'weak: a waiting ephemeron is not woken' suite-semispace collectors/semispace.c \
    'if (watching)' 'if (false)'
plant 'weak: an old ephemeron forgets its young key' suite-generational parts/tracing/phases.c \
    'if (age < *youngest) *youngest = age;' '*youngest = age;'
plant 'weak: a dying key is not noticed' suite-refcount parts/counting/counted_weak.c \
    'gc_object_of(fields->key)->header |= GC_HEADER_WATCHED;' ''
plant 'weak: a doomed finalizer is not queued' suite-markcompact parts/tracing/phases.c \
    'if (is_doomed(kind, fields)) kind = GC_WEAK_QUEUED;' ''
plant 'weak: a live object is finalized' suite-immix parts/tracing/phases.c \
    'if (is_doomed(kind, fields)) kind = GC_WEAK_QUEUED;' 'if (kind == GC_WEAK_FINALIZER) kind = GC_WEAK_QUEUED;'

# These run inlined, with neither the verifier nor the checked operations.
plant 'stale: a reference into the emptied nursery' inlined-generational parts/generations/remset_slots.c \
    'if (!is_young(mutator, *old))' 'if (gc_is_null(*old))'
plant 'stale: a reference to a swept cell' inlined-marksweep core/roots.h \
    'gc_scan_sets(heap->roots.ranges, visit, context);' ''

plant 'threads: entering does not wait for a stop' suite-generational core/world.c \
    'if (world->state != GC_WORLD_RUNS) {' 'if (false) {'
plant 'threads: a swap is not remembered' suite-generational parts/generations/remset_slots.c \
    'remember(mutator, owner, slot, &old, value);' 'if (!old.bits) remember(mutator, owner, slot, &old, value);'
plant 'threads: the gap in a window is not filled' suite-generational parts/generations/buffer.c \
    '*place = window->cursor[-1];' '*(place - 1) = *place = buffer->start[0];'
plant 'threads: others may take the room just made' suite-generational collectors/generational.c \
    'gc_allocate_or_collect(mutator, layout, try_allocate_large);' \
    '(gc_heap_collect(mutator->base.heap), gc_heap_unlock(mutator->base.heap),
      gc_heap_lock(mutator->base.heap, &mutator->base), try_allocate_large(mutator, layout));'
plant 'threads: the queue is taken without the lock' races-generational core/weak_operations.c \
    'const gc_weak *fields = gc_weak_dequeue(weak);' \
    'gc_lists_unlock(gc_heap_of(mutator)); const gc_weak *fields = gc_weak_dequeue(weak); gc_lists_lock(gc_heap_of(mutator));'
plant 'threads: the last to hash an object wins' races-generational include/gclab/inline/identity.h \
    'GC_YIELD_POINT();' 'GC_YIELD_POINT(); header = __atomic_load_n(place, __ATOMIC_RELAXED);'
