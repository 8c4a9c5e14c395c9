/* A round takes the workloads in a random order, and within each its collectors and heaps in a random order.
 * So runs that are compared with each other stand close together, and the repeats of one are spread over the
 * whole comparison: a machine that drifts widens the intervals, and favours nobody. */
#include "bench/compare/planning/order.h"

#include "bench/support/memory.h"
#include "workloads/random.h"

#include <stdlib.h>

/* The caller frees it. */
static size_t *shuffled_indices(size_t count, random_state *random) {
    size_t *indices = memory_zeroed(count, sizeof *indices);
    for (size_t i = 0; i < count; i++) {
        const size_t place = random_below(random, i + 1);
        indices[i] = indices[place];
        indices[place] = i;
    }
    return indices;
}

static bool is_wanted(const plan *made, const planned_run *run) {
    const planned_cell *cell = plan_cell(made, run);
    if (!cell->wanted) return false;
    switch (run->pass) {
    case PASS_FOOTPRINT:
        return launch_needs_footprint_pass(&made->collectors[run->collector]);
    case PASS_COUNTERS:
        return made->cache.needs_counters_pass;
    case PASS_SIMULATED:
        return made->workloads[run->workload].cache.source == CACHE_SIMULATED &&
               run->heap == plan_central_heap(&made->workloads[run->workload], run->collector);
    default:
        return cell->next_round <= run->repeat && run->repeat < cell->end_round;
    }
}

static void add_round(plan *made, run_pass pass, uint64_t repeat, random_state *random) {
    size_t *workloads = shuffled_indices(made->workload_count, random);
    for (size_t w = 0; w < made->workload_count; w++) {
        const size_t heaps = made->workloads[workloads[w]].heap_count, count = heaps * made->collector_count;
        made->runs = memory_resized(made->runs, made->run_count + count, sizeof *made->runs);
        size_t *cells = shuffled_indices(count, random);
        for (size_t i = 0; i < count; i++) {
            const planned_run run = {.workload = workloads[w],
                                     .collector = cells[i] / heaps,
                                     .heap = cells[i] % heaps,
                                     .pass = pass,
                                     .repeat = repeat};
            if (is_wanted(made, &run)) made->runs[made->run_count++] = run;
        }
        free(cells);
    }
    free(workloads);
}

static void add_timings(plan *made, random_state *random) {
    uint64_t first = UINT64_MAX, end = 0;
    for (const planned_workload *work = made->workloads; work < made->workloads + made->workload_count;
         work++)
        for (size_t i = 0; i < made->collector_count * work->heap_count; i++) {
            const planned_cell *cell = &work->cells[i];
            if (cell->next_round >= cell->end_round) continue;
            if (cell->next_round < first) first = cell->next_round;
            if (cell->end_round > end) end = cell->end_round;
        }
    for (uint64_t round = first; round < end; round++) add_round(made, PASS_TIMING, round, random);
}

void order_runs(plan *made) {
    random_state random = random_seeded(made->design->seed);
    add_round(made, PASS_FOOTPRINT, 0, &random);
    add_timings(made, &random);
    add_round(made, PASS_COUNTERS, 0, &random);
    add_round(made, PASS_SIMULATED, 0, &random);
}

void order_more_rounds(plan *made, uint64_t salt) {
    random_state random = random_seeded(made->design->seed ^ random_mix(salt));
    add_timings(made, &random);
}
