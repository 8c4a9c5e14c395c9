#include "bench/compare/planning/passes.h"

#include "bench/record/machine.h"

#include <sched.h>

enum {
    /* About what a simulation does in two seconds. */
    SIMULATED_OBJECTS = 600000,
    SIMULATED_LIVE_BYTES = 4 << 20,
    BYTES_LIKE_AN_OBJECT = 256,
    /* Past this, the last-level cache would shrink to the size of the first. */
    LARGEST_DIVISOR = 64,
    VALGRIND_BYTES = 256 << 20,
    /* Each may cost a second worker, and the least of this many is seldom disturbed. */
    ROUNDS_WITH_FULL_PAUSE = 3,
};

static uint64_t largest_heap_bytes(const plan *made, run_pass pass) {
    uint64_t largest = 0;
    for (const planned_run *run = made->runs; run < made->runs + made->run_count; run++)
        if (run->pass == pass && plan_heap_bytes(made, run) > largest) largest = plan_heap_bytes(made, run);
    return largest;
}

size_t pass_lanes(const plan *made, run_pass pass) {
    cpu_set_t allowed;
    if (pass == PASS_TIMING || pass == PASS_COUNTERS || sched_getaffinity(0, sizeof allowed, &allowed) != 0)
        return 1;
    const size_t in_half_of_memory =
        machine_memory_bytes() / 2 / (largest_heap_bytes(made, pass) + VALGRIND_BYTES);
    size_t lanes = (size_t)CPU_COUNT(&allowed);
    if (lanes > in_half_of_memory) lanes = in_half_of_memory;
    return lanes < 1 ? 1 : lanes > PASS_MAX_LANES ? PASS_MAX_LANES : lanes;
}

unsigned pass_simulation_divisor(const planned_workload *work) {
    const uint64_t objects = work->allocated_objects + work->allocated_bytes / BYTES_LIKE_AN_OBJECT;
    unsigned divisor = 1;
    while (divisor < LARGEST_DIVISOR && (objects / divisor > SIMULATED_OBJECTS ||
                                         work->prepared.peak_live_bytes / divisor > SIMULATED_LIVE_BYTES))
        divisor *= 2;
    return divisor;
}

run_request pass_request(const plan *made, const planned_run *run, prepared_workload *work) {
    const planned_workload *full = &made->workloads[run->workload];
    return (run_request){
        .collector = &made->collectors[run->collector],
        .workload = work,
        .heap =
            heap_size_scaled(full->heaps[run->heap], full->prepared.peak_live_bytes, work->peak_live_bytes),
        .pass = run->pass,
        .repeat = run->repeat,
        .cache = &full->cache,
        .cores = made->design->cores,
        .timeout_ns = made->design->timeout_ns,
        .environment = made->design->environment,
        .measure_full_pause = run->pass == PASS_TIMING && run->repeat < ROUNDS_WITH_FULL_PAUSE,
    };
}
