/* With L live in a heap of H, a cycle begins when the room left is R = (H - L) * runway.
 *
 * Marking must end before the room does. If it has W left to do, a step that did w earns w * R / W.
 * W is first the last cycle's work, and spends only R less a margin. It is in units, as steps are: in bytes,
 * a step among slots whose targets are marked already would earn almost nothing. If there turns out to be
 * more, W becomes all the bytes allocated at the start, which cannot be exceeded, and spends the margin.
 * Weak objects take work after the last byte is marked, so each unit of that counts as a word more.
 *
 * A longer runway spreads the steps out. It also starts cycles sooner, and what is allocated during one
 * survives it, so they come more often. */
#include "gc/parts/scheduling/pacer.h"

#include <float.h>

static const double USUAL_RUNWAY = 0.45;
static const double USUAL_MARGIN = 0.3;
/* Blocks are claimed whole, by any class at any moment, so the last of the room is not to be counted on. */
static const double WORST_CASE_SHARE = 0.6;
/* This share is added to the last cycle's work, so that a little more does not fall to the worst case. */
enum { WOBBLE_SHARE = 32 };
/* Sweeping is far quicker than allocating, and the sooner it ends the fewer fresh blocks are claimed. */
enum { SWEPT_PER_ALLOCATED = 16 };

/* Of the budget, kept for the sweep's first blocks and for changes in what the program allocates. */
enum { RESERVE_SHARE = 32 };

void gc_pacer_open(gc_pacer *pacer, gc_cell_heap *heap) {
    *pacer = (gc_pacer){.heap = heap, .runway = USUAL_RUNWAY, .margin = USUAL_MARGIN};
}

void gc_pacer_note_large(gc_pacer *pacer, size_t bytes) {
    pacer->largest_bytes = gc_max(pacer->largest_bytes, bytes);
    pacer->large_served_bytes += bytes;
}

/* Free cells serve only their own class, and free pages serve any. So the program, going on with its recent
 * mix of sizes, runs out when the classes that have used up their cells have also used up the pages. Each
 * round leaves out the classes that still had cells at the last estimate, which lowers it. */
static size_t lasts_for_bytes(const gc_pacer *pacer, size_t page_bytes) {
    enum { ROUNDS = 3 };
    const gc_size_class *classes = pacer->heap->cells.classes;
    double all_demand = 0, repeats = DBL_MAX;
    for (int round = 0; round < ROUNDS; round++) {
        size_t supply = page_bytes, demand = pacer->large_demand_bytes + pacer->large_served_bytes;
        for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
            const size_t wanted = pacer->demand_bytes[number] + classes[number].served_bytes;
            if (!wanted || repeats * (double)wanted <= (double)classes[number].listed_bytes) continue;
            supply += classes[number].listed_bytes;
            demand += wanted;
        }
        if (!demand) break;
        if (round == 0) all_demand = (double)demand;
        repeats = (double)supply / (double)demand;
    }
    return all_demand > 0 ? (size_t)(repeats * all_demand) : page_bytes;
}

size_t gc_pacer_room(const gc_pacer *pacer) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    const size_t page_bytes = gc_budget_available(budget);
    /* Runs in mixed blocks serve any class that fits, and about half are too short for the one at hand. */
    const size_t mixed_bytes = pacer->heap->cells.mixed_bytes / 2;
    const size_t reserve = 2 * pacer->largest_bytes + budget->limit_bytes / RESERVE_SHARE;
    return lasts_for_bytes(pacer, page_bytes - gc_min(reserve, page_bytes - page_bytes / 4) + mixed_bytes);
}

size_t gc_pacer_spare(const gc_pacer *pacer) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    return gc_excess(budget->limit_bytes - budget->side_bytes, pacer->expected.bytes);
}

size_t gc_pacer_idle_credit(const gc_pacer *pacer) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    const size_t excess =
        gc_excess(gc_pacer_room(pacer), (size_t)((double)gc_pacer_spare(pacer) * pacer->runway));
    /* The room may shrink much faster than the bytes asked for, if the mix of sizes changes. */
    return excess < GC_CELL_BLOCK_BYTES ? 0 : gc_min(excess / 2, budget->limit_bytes / RESERVE_SHARE / 2);
}

static gc_marked marked_since(const gc_pacer *pacer, gc_marked before) {
    const gc_marker *marker = &pacer->heap->marker;
    return (gc_marked){marker->traced_bytes - before.bytes,
                       marker->worked_units + pacer->weak_units - before.units,
                       pacer->weak_units - before.weak_units};
}

void gc_pacer_begin_marking(gc_pacer *pacer) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    GC_ASSERT(budget->side_bytes <= budget->used_bytes && !gc_marker_has_grey(&pacer->heap->marker));
    pacer->worst_bytes = budget->used_bytes - budget->side_bytes;
    pacer->margin_bytes = (size_t)((double)gc_pacer_room(pacer) * pacer->margin);
    pacer->before_cycle = pacer->before_step = marked_since(pacer, (gc_marked){0});
}

static double share_of(double room, size_t done, size_t left) {
    return room * (double)done / (double)(done + left + 1);
}

static size_t worst_weak_units(const gc_pacer *pacer) {
    const gc_weak_objects *weak = &pacer->heap->heap.weak;
    return (weak->is_resolving ? weak->count_at_collection : weak->count) * GC_WEAK_OBJECT_MOST_VISITS *
           GC_WEAK_OBJECT_UNITS;
}

size_t gc_pacer_marking_credit(gc_pacer *pacer) {
    const gc_marked cycle = marked_since(pacer, pacer->before_cycle);
    const gc_marked step = marked_since(pacer, pacer->before_step);
    pacer->before_step = marked_since(pacer, (gc_marked){0});
    const size_t room = gc_pacer_room(pacer);
    const size_t left_bytes = gc_excess(pacer->worst_bytes, cycle.bytes) +
                              gc_excess(worst_weak_units(pacer), cycle.weak_units) * GC_WORD_BYTES;
    const double at_worst =
        share_of((double)room * WORST_CASE_SHARE, step.bytes + step.weak_units * GC_WORD_BYTES, left_bytes);
    const uint64_t expected_units = pacer->expected.units + pacer->expected.units / WOBBLE_SHARE;
    if (cycle.units >= expected_units) return (size_t)at_worst;
    const double as_expected =
        share_of((double)gc_excess(room, pacer->margin_bytes), step.units, expected_units - cycle.units);
    return (size_t)(as_expected > at_worst ? as_expected : at_worst);
}

static void end_marking(gc_pacer *pacer) {
    pacer->expected = marked_since(pacer, pacer->before_cycle);
    pacer->largest_bytes -= pacer->largest_bytes / 8;
    pacer->large_demand_bytes = pacer->large_served_bytes;
    pacer->large_served_bytes = 0;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        gc_size_class *size_class = &pacer->heap->cells.classes[number];
        pacer->demand_bytes[number] = size_class->served_bytes;
        size_class->served_bytes = 0;
    }
}

bool gc_pacer_advance(gc_pacer *pacer, gc_phases *phases, ptrdiff_t units) {
    const gc_marker *marker = &pacer->heap->marker;
    const uint64_t worked_before = marker->worked_units;
    ptrdiff_t left = units;
    const bool has_ended = gc_phases_advance(phases, &left);
    pacer->weak_units += (uint64_t)(units - left) - (marker->worked_units - worked_before);
    if (has_ended) end_marking(pacer);
    return has_ended;
}

size_t gc_pacer_sweeping_credit(const gc_pacer *pacer, size_t step_blocks) {
    const gc_cell_space *cells = &pacer->heap->cells;
    const double share = share_of((double)gc_pacer_room(pacer) * WORST_CASE_SHARE, step_blocks,
                                  gc_excess(cells->sweep_end, cells->sweep_block));
    return gc_min((size_t)share, step_blocks * GC_CELL_BLOCK_BYTES / SWEPT_PER_ALLOCATED);
}
