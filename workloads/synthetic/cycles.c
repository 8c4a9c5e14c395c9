/* A table of doubly linked rings and of trees whose nodes know their parents, replaced at random. Every node
 * is on a cycle, so plain counting reclaims nothing. */
#include "workloads/synthetic/model.h"
#include "workloads/synthetic/synthetic.h"

#include <stdlib.h>

enum { LIVE, TURNOVER };

static const gc_setting SETTINGS[] = {[LIVE] = LIVE_SETTING, [TURNOVER] = TURNOVER_SETTING, {0}};

/* A structure under construction has a root for each node. */
enum { NODES = 31, TABLE = NODES, ROOTS };
/* The words of a node. In a ring, DOWN is the next node and OTHER is the first; in a tree they are the
 * children. BACK is the node before, or the parent. */
enum { DOWN, OTHER, BACK, STAMP };
enum { REQUEST_STRUCTURES = 16 };

typedef struct plan {
    uint64_t slots;      /* even ones hold rings, odd ones trees */
    uint64_t structures; /* the first of them fill the table */
} plan;

GC_INLINE gc_layout node_layout(void) {
    return gc_mixed(STAMP, sizeof(uint64_t));
}

static uint64_t bytes_per_slot(void) {
    return GC_WORD_BYTES + NODES * gc_layout_standard_bytes(node_layout());
}

static plan plan_for(const workload_input *input) {
    const uint64_t live = setting_whole(input, LIVE), slots = divide_up(live, bytes_per_slot());
    const uint64_t replaced =
        divide_up(live * setting_whole(input, TURNOVER), NODES * gc_layout_bytes(node_layout()));
    return (plan){slots, slots + replaced};
}

GC_INLINE bool holds_ring(size_t slot) {
    return slot % 2 == 0;
}

/* Nodes are numbered along a ring, or level by level in a tree. */
GC_INLINE size_t back_of(size_t node, bool ring) {
    return ring ? node - 1 : (node - 1) / 2;
}

GC_INLINE size_t link_to(size_t node, bool ring) {
    return ring || node % 2 == 1 ? DOWN : OTHER;
}

/* `ring` is a constant here and in sum_stamps, so that each shape gets a loop of its own. */
GC_INLINE bool build_shape(workload_run *run, gc_root *roots, size_t slot, uint64_t stamp, bool ring) {
    gc_mutator *mutator = run->mutator;
    for (size_t i = 0; i < NODES; i++) {
        const gc_value node = workload_new(run, &roots[i], node_layout());
        if (gc_is_null(node)) return false;
        *data_word(mutator, node, STAMP) = stamp + i;
        if (i == 0) continue;
        const gc_value back = gc_root_get(mutator, &roots[back_of(i, ring)]);
        gc_init(mutator, node, BACK, back);
        if (ring) gc_init(mutator, node, OTHER, gc_root_get(mutator, &roots[0]));
        gc_store(mutator, back, link_to(i, ring), node);
    }
    const gc_value first = gc_root_get(mutator, &roots[0]), last = gc_root_get(mutator, &roots[NODES - 1]);
    if (ring) {
        gc_store(mutator, last, DOWN, first);
        gc_store(mutator, first, BACK, last);
    }
    gc_store(mutator, gc_root_get(mutator, &roots[TABLE]), slot, first);
    for (size_t i = 0; i < NODES; i++) gc_root_set(mutator, &roots[i], gc_null());
    return true;
}

static bool build(workload_run *run, gc_root *roots, size_t slot, uint64_t stamp) {
    return holds_ring(slot) ? build_shape(run, roots, slot, stamp, true)
                            : build_shape(run, roots, slot, stamp, false);
}

/* Finds the other nodes from the first. Reads each one's stamp, and that of the node behind it. */
GC_INLINE uint64_t sum_stamps(gc_mutator *mutator, gc_value nodes[NODES], bool ring) {
    uint64_t sum = *data_word(mutator, nodes[0], STAMP);
    for (size_t i = 1; i < NODES; i++) {
        nodes[i] = gc_load(mutator, nodes[back_of(i, ring)], link_to(i, ring));
        sum += *data_word(mutator, nodes[i], STAMP) +
               2 * *data_word(mutator, gc_load(mutator, nodes[i], BACK), STAMP);
    }
    return sum;
}

static OWN_C_FRAME void read_structure(workload_run *run, gc_value table, size_t slot, bool free_it) {
    gc_mutator *mutator = run->mutator;
    gc_value nodes[NODES];
    nodes[0] = gc_load(mutator, table, slot);
    const uint64_t sum =
        holds_ring(slot) ? sum_stamps(mutator, nodes, true) : sum_stamps(mutator, nodes, false);
    run->checksum = checksum_add(run->checksum, sum);
    if (!free_it || !gc_needs_frees()) return;
    gc_free_walk_begin(mutator);
    for (size_t i = 0; i < NODES; i++) gc_free(mutator, nodes[i]);
    gc_free_walk_end(mutator);
}

static uint64_t peak_live_bytes(const workload_input *input) {
    return GC_WORD_BYTES + plan_for(input).slots * bytes_per_slot();
}

static bool work(workload_run *run, gc_root *roots) {
    gc_mutator *mutator = run->mutator;
    const plan size = plan_for(run->input);
    const uint64_t first = stamp_first(run->input->seed);
    if (gc_is_null(workload_new(run, &roots[TABLE], gc_array(size.slots)))) return false;

    random_state random = random_seeded(run->input->seed);
    request_batch requests = {run, REQUEST_STRUCTURES};
    for (uint64_t i = 0; i < size.structures; i++) {
        size_t slot = i;
        if (i >= size.slots) {
            slot = random_below(&random, size.slots);
            const gc_value table = gc_root_get(mutator, &roots[TABLE]);
            read_structure(run, table, slot, true);
            gc_store(mutator, table, slot, gc_null());
        }
        if (!build(run, roots, slot, first + i * NODES)) return false;
        request_batch_add(&requests, 1);
    }
    for (size_t slot = 0; slot < size.slots; slot++) {
        read_structure(run, gc_root_get(mutator, &roots[TABLE]), slot, false);
        request_batch_add(&requests, 1);
    }
    run->end_live_bytes = peak_live_bytes(run->input);
    return true;
}

static workload_outcome run_cycles(workload_run *run) {
    return synthetic_run(run, ROOTS, work);
}

static uint64_t expected_sum(size_t slot, uint64_t stamp) {
    uint64_t sum = stamp;
    for (size_t i = 1; i < NODES; i++) sum += stamp + i + 2 * (stamp + back_of(i, holds_ring(slot)));
    return sum;
}

static uint64_t expected_checksum(const workload_input *input) {
    const plan size = plan_for(input);
    uint64_t *sums = model_array(size.slots, sizeof *sums), checksum = 0;
    random_state random = random_seeded(input->seed);
    for (uint64_t i = 0; i < size.structures; i++) {
        const size_t slot = i < size.slots ? i : random_below(&random, size.slots);
        if (i >= size.slots) checksum = checksum_add(checksum, sums[slot]);
        sums[slot] = expected_sum(slot, stamp_first(input->seed) + i * NODES);
    }
    for (size_t slot = 0; slot < size.slots; slot++) checksum = checksum_add(checksum, sums[slot]);
    free(sums);
    return checksum;
}

static void shrink(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes) {
    const shrink_rules rules = {{[LIVE] = SHRINK_DIVIDE}};
    shrink_settings(SETTINGS, rules, settings, divisor, text, text_bytes);
}

const workload workload_cycles = {
    .name = "cycles",
    .summary = "Rings and parent-linked trees, built and dropped: refcount leaks them",
    .version = 1,
    .gives_free_hints = true,
    .drops_cycles = true,
    .settings = SETTINGS,
    .tiny_settings = "live=6K,turnover=4",
    .peak_live_bytes = peak_live_bytes,
    .expected_checksum = expected_checksum,
    .shrink = shrink,
    .run = run_cycles,
};
