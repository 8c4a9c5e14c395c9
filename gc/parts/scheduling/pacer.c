/* A cycle begins when the room left has fallen to its runway, and marking must end before the room does.
 *
 * With W left to do and R to spend, a step that did w earns w * R / W. There are two such plans, and a step
 * earns by the more generous. In the expected one, W is the last cycle's work and R the room less a margin.
 * It is in slots and objects: in bytes, a step among slots whose targets are marked already would earn almost
 * nothing. In the worst case, W is all the bytes allocated at the start, which cannot be exceeded, and R half
 * of the room that the expected plan left. Only the worst case may spend the margin, since the expected work
 * can run out long before marking does. Weak objects take work after the last byte is marked, so each unit of
 * that counts as a word more.
 *
 * A longer runway spreads the steps out. It also makes cycles more frequent: with S not live, each frees only
 * S less the runway. */
#include "gc/parts/scheduling/pacer.h"

#include <float.h>

/* Of what the last cycle marked, which spaces the steps alike in any heap. Its growth is added whole. */
static const double RUNWAY_PER_LIVE = 0.3;
/* Shares of the heap. The least leaves room for the live data to grow, and the most has a tight heap
 * collected all the time. Nothing is known of the first cycle's work, so it is paced for the worst, and still
 * ends before the next is due. */
static const double LEAST_RUNWAY = 0.1, MOST_RUNWAY = 0.19, FIRST_RUNWAY = 0.42;
static const double LEAST_MARGIN = 0.2, MOST_MARGIN = 0.6;
/* Of what is not live. What marking lets be allocated survives it, and is lost to the next cycle's runway. */
static const double MOST_SPENT = 0.35;
/* Of the free runs that seem long enough to borrow. */
static const double USABLE_SHARE = 0.65;
/* Blocks are claimed whole, by any class at any moment, so the last of the room is not to be counted on. */
static const double WORST_CASE_SHARE = 0.5;
enum {
    /* Of the expected work, which may be exceeded by so much before marking is overdue. */
    WOBBLE_SHARE = 32,
    /* Should the live data have grown, the margin lets it be marked at so many bytes for each one allocated.
     */
    HURRIED_MARKING_RATE = 16,
    /* A pause is one step only if the program comes by for each, and the margin takes half of the runway. */
    VISITS_PER_STEP = 3,
    /* An allocation of up to so many times the mean is of a usual size. */
    USUAL_PER_MEAN_VISIT = 4,
    /* A pause takes so many steps more when the debt equals the free memory. */
    STEPS_FOR_OWING_ALL = 4,
    /* Marking that has eaten into its margin still spends this share of the room. */
    LEAST_SPENT_SHARE = 8,
    /* Of the heap: free cells between survivors, which another class cannot borrow. */
    SHORT_RUNS_SHARE = 12,
    /* The room is estimated again when this share of it has gone. */
    STALE_SHARE = 32,
};
/* Sweeping is far quicker than allocating, and the sooner it ends the fewer fresh blocks are claimed. */
enum { SWEPT_PER_ALLOCATED = 16 };

/* Of the budget, kept for the sweep's first blocks and for changes in what the program allocates. */
enum { RESERVE_SHARE = 32 };

void gc_pacer_open(gc_pacer *pacer, gc_cell_heap *heap) {
    *pacer = (gc_pacer){.heap = heap, .least_margin = LEAST_MARGIN, .most_margin = MOST_MARGIN};
}

void gc_pacer_note_large(gc_pacer *pacer, size_t bytes) {
    pacer->largest_bytes = gc_max(pacer->largest_bytes, bytes);
    pacer->large_served_bytes += bytes;
    pacer->large_served_objects++;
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

size_t gc_pacer_reserve(const gc_pacer *pacer) {
    return 2 * pacer->largest_bytes + pacer->heap->heap.budget.limit_bytes / RESERVE_SHARE;
}

/* Of the cells that the program is asking for, weighted by their bytes. */
static double usual_cell_bytes(const gc_pacer *pacer) {
    double weighted = 0, all = 1;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        const gc_size_class *size_class = &pacer->heap->cells.classes[number];
        const size_t wanted = size_class->served_bytes + pacer->demand_bytes[number] / 8;
        weighted += (double)wanted * (double)size_class->cell_bytes;
        all += (double)wanted;
    }
    return weighted / all;
}

/* A mixed block is listed by its longest run. Most of its runs are far shorter, and each leaves a remainder.
 */
static size_t usable_mixed_bytes(const gc_pacer *pacer) {
    const gc_cell_space *cells = &pacer->heap->cells;
    const double wanted_bytes = cells->classes_with_mixed ? usual_cell_bytes(pacer) : 0;
    double usable_bytes = 0;
    for (uint64_t rest = cells->classes_with_mixed; rest; rest &= rest - 1) {
        const gc_size_class *size_class = &cells->classes[gc_lowest_bit(rest)];
        const double slack = 1 - wanted_bytes / (double)size_class->cell_bytes;
        if (slack > 0) usable_bytes += (double)size_class->mixed_bytes * slack * slack;
    }
    return (size_t)(usable_bytes * USABLE_SHARE);
}

/* The cells that are free when pages run out can be borrowed, but for the runs that are too short: a part of
 * the heap in any case, and some of the rest. */
size_t gc_pacer_room(const gc_pacer *pacer) {
    const gc_cell_space *cells = &pacer->heap->cells;
    const gc_budget *budget = &pacer->heap->heap.budget;
    const size_t available = gc_budget_available(budget);
    const size_t page_bytes = available - gc_min(gc_pacer_reserve(pacer), available - available / 4);
    const size_t own_bytes = lasts_for_bytes(pacer, page_bytes);
    size_t free_bytes = page_bytes;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++)
        free_bytes += cells->classes[number].listed_bytes;
    const size_t idle_bytes = gc_excess(free_bytes, own_bytes + budget->limit_bytes / SHORT_RUNS_SHARE);
    return own_bytes + (size_t)((double)idle_bytes * USABLE_SHARE) + usable_mixed_bytes(pacer);
}

static size_t estimate_room(gc_pacer *pacer) {
    pacer->served_at_estimate = pacer->heap->cells.served_bytes;
    return pacer->room_bytes = gc_pacer_room(pacer);
}

static size_t recent_room(gc_pacer *pacer) {
    const size_t served_bytes = gc_excess(pacer->heap->cells.served_bytes, pacer->served_at_estimate);
    return served_bytes > pacer->room_bytes / STALE_SHARE ? estimate_room(pacer)
                                                          : pacer->room_bytes - served_bytes;
}

size_t gc_pacer_spare(const gc_pacer *pacer) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    return gc_excess(budget->limit_bytes - budget->side_bytes, pacer->expected.bytes);
}

static size_t within(size_t bytes, double least, double most) {
    return gc_min(gc_max(bytes, (size_t)least), (size_t)most);
}

size_t gc_pacer_runway(const gc_pacer *pacer, ptrdiff_t step_units) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    const double heap_bytes = (double)(budget->limit_bytes - budget->side_bytes);
    if (!pacer->expected.units) return (size_t)(heap_bytes * FIRST_RUNWAY);
    const size_t wanted_bytes =
        (size_t)((double)pacer->expected.bytes * RUNWAY_PER_LIVE) + pacer->growth_bytes;
    const size_t usual_bytes = within(wanted_bytes, heap_bytes * LEAST_RUNWAY, heap_bytes * MOST_RUNWAY);
    const size_t steps = (pacer->expected.units + pacer->expected.miss_units) / (size_t)step_units;
    return gc_max(usual_bytes, steps * VISITS_PER_STEP * pacer->mean_visit_bytes);
}

size_t gc_pacer_idle_credit(const gc_pacer *pacer, size_t runway_bytes) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    const size_t excess = gc_excess(gc_pacer_room(pacer), runway_bytes);
    /* The room may shrink much faster than the bytes asked for, if the mix of sizes changes. */
    return excess < GC_CELL_BLOCK_BYTES ? 0 : gc_min(excess / 2, budget->limit_bytes / RESERVE_SHARE / 2);
}

static gc_marked marked_since(const gc_pacer *pacer, gc_marked before) {
    const gc_marker *marker = &pacer->heap->marker;
    return (gc_marked){marker->traced_bytes - before.bytes,
                       marker->worked_units - marker->miss_units + pacer->weak_units - before.units,
                       pacer->weak_units - before.weak_units, marker->miss_units - before.miss_units};
}

/* So that a little more than was expected does not fall to the worst case, and the last steps do not earn all
 * that is left. */
static size_t with_wobble(size_t work) {
    return work + work / WOBBLE_SHARE;
}

static void plan_for_worst(gc_pacer *pacer, size_t room) {
    pacer->worst_margin_bytes = (size_t)((double)room * (1 - WORST_CASE_SHARE));
}

void gc_pacer_begin_marking(gc_pacer *pacer) {
    const gc_budget *budget = &pacer->heap->heap.budget;
    GC_ASSERT(budget->side_bytes <= budget->used_bytes && !gc_marker_has_grey(&pacer->heap->marker));
    pacer->worst_bytes = with_wobble(budget->used_bytes - budget->side_bytes);
    const double room = (double)estimate_room(pacer);
    const size_t for_growth_bytes =
        gc_excess(pacer->worst_bytes, pacer->expected.bytes) / HURRIED_MARKING_RATE;
    const size_t for_next_bytes =
        gc_excess(pacer->room_bytes, (size_t)((double)gc_pacer_spare(pacer) * MOST_SPENT));
    pacer->margin_bytes = within(gc_max(for_growth_bytes, for_next_bytes), room * pacer->least_margin,
                                 room * pacer->most_margin);
    plan_for_worst(pacer, pacer->room_bytes);
    pacer->kept_page_bytes = gc_excess(gc_budget_available(budget), gc_pacer_spare(pacer) / 2);
    pacer->is_overdue = false;
    pacer->before_cycle = pacer->before_step = marked_since(pacer, (gc_marked){0});
}

static size_t earn(gc_pacer *pacer, double to_spend, size_t done, size_t left) {
    pacer->step_share = (double)done / (double)(done + left + 1);
    return (size_t)(to_spend * pacer->step_share);
}

static size_t worst_weak_units(const gc_pacer *pacer) {
    const gc_weak_objects *weak = &pacer->heap->heap.weak;
    return (weak->is_resolving ? weak->count_at_collection : weak->count) * GC_WEAK_OBJECT_MOST_VISITS *
           GC_WEAK_OBJECT_UNITS;
}

static size_t worst_case_credit(gc_pacer *pacer, size_t room, gc_marked cycle, gc_marked step) {
    const size_t to_spend = gc_max(gc_excess(room, pacer->worst_margin_bytes), room / LEAST_SPENT_SHARE);
    const size_t left_bytes = gc_excess(pacer->worst_bytes, cycle.bytes) +
                              gc_excess(worst_weak_units(pacer), cycle.weak_units) * GC_WORD_BYTES;
    return earn(pacer, (double)to_spend, step.bytes + step.weak_units * GC_WORD_BYTES, left_bytes);
}

size_t gc_pacer_marking_credit(gc_pacer *pacer) {
    const gc_marked cycle = marked_since(pacer, pacer->before_cycle);
    const gc_marked step = marked_since(pacer, pacer->before_step);
    pacer->before_step = marked_since(pacer, (gc_marked){0});
    const size_t room = recent_room(pacer);
    const size_t sure_bytes = worst_case_credit(pacer, room, cycle, step);
    const size_t left_units = gc_excess(with_wobble(pacer->expected.units), cycle.units);
    pacer->is_overdue = !left_units;
    if (pacer->is_overdue) return sure_bytes;
    const size_t bytes = earn(pacer, (double)gc_excess(room, pacer->margin_bytes), step.units, left_units);
    if (bytes <= sure_bytes) return sure_bytes;
    plan_for_worst(pacer, room);
    return bytes;
}

/* The program comes by for each large object, and for each cell or each stretch of cells. */
static size_t mean_visit_bytes(const gc_pacer *pacer) {
    size_t bytes = pacer->large_served_bytes, visits = pacer->large_served_objects + 1;
    for (size_t number = 1; number < GC_CELL_CLASSES; number++) {
        const gc_size_class *size_class = &pacer->heap->cells.classes[number];
        bytes += size_class->served_bytes;
        visits += size_class->served_bytes / gc_max(size_class->cell_bytes, GC_STRETCH_BYTES);
    }
    return bytes / visits;
}

static void end_marking(gc_pacer *pacer) {
    pacer->mean_visit_bytes = mean_visit_bytes(pacer);
    const gc_marked marked = marked_since(pacer, pacer->before_cycle);
    pacer->growth_bytes = gc_excess(marked.bytes, pacer->expected.bytes);
    pacer->expected = marked;
    pacer->largest_bytes -= pacer->largest_bytes / 4;
    pacer->large_demand_bytes = pacer->large_served_bytes;
    pacer->large_served_bytes = pacer->large_served_objects = 0;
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

size_t gc_pacer_sweeping_credit(gc_pacer *pacer, size_t step_blocks) {
    const gc_cell_space *cells = &pacer->heap->cells;
    const size_t earned_bytes = earn(pacer, (double)gc_pacer_room(pacer) * WORST_CASE_SHARE, step_blocks,
                                     gc_excess(cells->sweep_end, cells->sweep_block));
    return gc_min(earned_bytes, step_blocks * GC_CELL_BLOCK_BYTES / SWEPT_PER_ALLOCATED);
}

size_t gc_pacer_last_resort(const gc_pacer *pacer) {
    return gc_max(gc_budget_available(&pacer->heap->heap.budget), gc_pacer_room(pacer));
}

/* Free cells serve no large object. And a cycle that spent over half of what is not live would leave the next
 * one less than that, since all that it lets be allocated survives it. */
static size_t spendable_page_bytes(const gc_pacer *pacer) {
    const size_t available = gc_budget_available(&pacer->heap->heap.budget);
    if (pacer->is_overdue) return available;
    return gc_max(gc_excess(available, pacer->kept_page_bytes), available / LEAST_SPENT_SHARE);
}

/* Debt is left to the allocations that follow, unless they come too seldom. Each then has a share of the
 * steps that are left, were all free memory to be spent. Where large objects are usual, each takes its share
 * at once. Any other allocation may not come again, and overdue marking is planned for the worst, so there
 * the share is taken by degrees, as the debt grows. */
size_t gc_pacer_more_steps(const gc_pacer *pacer, size_t bytes, size_t debt_bytes) {
    const bool is_large = bytes > GC_SMALL_MAX_BYTES;
    const size_t free_bytes = is_large ? spendable_page_bytes(pacer) : gc_pacer_last_resort(pacer);
    const size_t step_bytes = gc_max((size_t)((double)free_bytes * pacer->step_share), GC_STRETCH_BYTES);
    const size_t share = (bytes - 1) / step_bytes;
    if (is_large && !pacer->is_overdue && bytes <= mean_visit_bytes(pacer) * USUAL_PER_MEAN_VISIT)
        return share;
    return gc_min(share, debt_bytes * STEPS_FOR_OWING_ALL / (free_bytes + GC_PAGE_BYTES));
}
