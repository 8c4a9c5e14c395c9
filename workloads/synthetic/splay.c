/* A splay tree whose keys carry tree-shaped payloads, after the benchmark in V8's suite. Each round replaces
 * every key, in a new order, so nearly all that is allocated survives, and splaying rewrites old nodes. */
#include "workloads/synthetic/crew.h"

enum { LIVE, TURNOVER, PAYLOAD_DEPTH, THREADS };

static const gc_setting SETTINGS[] = {
    [LIVE] = LIVE_SETTING,
    [TURNOVER] = TURNOVER_SETTING,
    [PAYLOAD_DEPTH] = {"payload", GC_SETTING_COUNT, "5", .maximum = 12,
                       .meaning = "depth of the tree that a key carries"},
    [THREADS] = THREADS_SETTING("1"),
    {0},
};

/* PARTS is a spare node. Under it, splaying gathers the lesser keys on the RIGHT and the greater on the LEFT.
 */
enum { TREE, PARTS, HELD, NEW_PAYLOAD, ROOTS };
/* The words of a node. A payload's inner nodes have only the first two. */
enum { LEFT, RIGHT, PAYLOAD, KEY };
enum { SIDES = 2, LEAF_BYTES = 40, SPLAY_COST = 16, REQUEST_COST = 320 };

typedef struct plan {
    uint64_t keys;
    uint64_t rounds; /* the first fills the tree */
    uint64_t first_stamp;
    unsigned depth;
} plan;

GC_INLINE gc_layout node_layout(void) {
    return gc_mixed(KEY, sizeof(uint64_t));
}

static uint64_t bytes_per_key(unsigned depth, size_t (*measure)(gc_layout)) {
    const uint64_t leaves = UINT64_C(1) << depth;
    return measure(node_layout()) + (leaves - 1) * measure(gc_array(SIDES)) +
           leaves * measure(gc_blob(LEAF_BYTES));
}

static plan plan_for(const workload_input *input) {
    const unsigned depth = (unsigned)setting_whole(input, PAYLOAD_DEPTH);
    const uint64_t live = setting_whole(input, LIVE);
    const uint64_t keys = divide_up(live, bytes_per_key(depth, gc_layout_standard_bytes));
    const uint64_t rounds =
        divide_up(live * setting_whole(input, TURNOVER), keys * bytes_per_key(depth, gc_layout_bytes));
    return (plan){keys, rounds, stamp_first(input->seed), depth};
}

/* Each thread has a tree of its own, with its part of the keys. */
static plan plan_of_thread(const workload_input *input, unsigned thread) {
    plan size = plan_for(input);
    const crew_part part = crew_part_of(size.keys, thread, (unsigned)setting_whole(input, THREADS));
    size.keys = part.count;
    size.first_stamp += part.first * size.rounds << size.depth;
    return size;
}

/* The stamp of a key's first leaf. The key is its scramble, so keys are distinct and need no table. */
GC_INLINE uint64_t stamp_of(const plan *size, uint64_t round, uint64_t place) {
    return size->first_stamp + ((round * size->keys + place) << size->depth);
}

/* Steps of this length visit each of the round's places once. */
static uint64_t stride_of(const plan *size, uint64_t round) {
    for (uint64_t stride = 1 + random_scale(random_mix(size->first_stamp + round), size->keys);; stride++) {
        uint64_t divisor = size->keys;
        for (uint64_t rest = stride; rest != 0;) {
            const uint64_t next = divisor % rest;
            divisor = rest;
            rest = next;
        }
        if (divisor == 1) return stride;
    }
}

GC_INLINE uint64_t key_of(gc_mutator *mutator, gc_value node) {
    return *data_word(mutator, node, KEY);
}

/* Sleator and Tarjan's top-down splay: brings `key`, or a neighbour of it, to the top. No node is ever
 * without a reference from a root or another node, as counting requires. */
static gc_value splay(gc_mutator *mutator, gc_root *roots, uint64_t key) {
    const gc_value parts = gc_root_get(mutator, &roots[PARTS]);
    gc_value top = gc_root_get(mutator, &roots[TREE]), tails[SIDES] = {parts, parts};
    while (key_of(mutator, top) != key) {
        const size_t side = key > key_of(mutator, top);
        gc_value child = gc_load(mutator, top, side);
        if (gc_is_null(child)) break;
        if (key_of(mutator, child) != key && (key > key_of(mutator, child)) == side) {
            gc_root_set(mutator, &roots[HELD], child);
            gc_store(mutator, top, side, gc_load(mutator, child, !side));
            gc_store(mutator, child, !side, top);
            gc_root_set(mutator, &roots[TREE], top = child);
            child = gc_load(mutator, top, side);
            if (gc_is_null(child)) break;
        }
        gc_store(mutator, tails[!side], side, top);
        tails[!side] = top;
        gc_root_set(mutator, &roots[TREE], top = child);
    }
    for (size_t side = LEFT; side <= RIGHT; side++) {
        gc_store(mutator, tails[side], !side, gc_load(mutator, top, side));
        gc_store(mutator, top, side, gc_load(mutator, parts, !side));
        gc_store(mutator, parts, !side, gc_null());
    }
    gc_root_set(mutator, &roots[HELD], gc_null());
    return top;
}

static bool build_payload(workload_run *run, gc_root *into, unsigned depth, uint64_t stamp) {
    gc_mutator *mutator = run->mutator;
    if (depth == 0) {
        const gc_value leaf = workload_new(run, into, gc_blob(LEAF_BYTES));
        if (!gc_is_null(leaf)) stamp_write(gc_data(mutator, leaf, 0), LEAF_BYTES, stamp);
        return !gc_is_null(leaf);
    }
    gc_frame frame;
    gc_root halves[SIDES];
    gc_frame_push(mutator, &frame, halves, SIDES);
    gc_value inner = gc_null();
    if (build_payload(run, &halves[LEFT], depth - 1, stamp) &&
        build_payload(run, &halves[RIGHT], depth - 1, stamp + (UINT64_C(1) << (depth - 1))))
        inner = workload_new(run, into, gc_array(SIDES));
    for (size_t side = LEFT; side <= RIGHT && !gc_is_null(inner); side++)
        gc_init(mutator, inner, side, gc_root_get(mutator, &halves[side]));
    gc_frame_pop(mutator, &frame);
    return !gc_is_null(inner);
}

static uint64_t sum_payload(gc_mutator *mutator, gc_value payload, unsigned depth) {
    if (depth == 0) return stamp_read(gc_data(mutator, payload, 0), LEAF_BYTES);
    return sum_payload(mutator, gc_load(mutator, payload, LEFT), depth - 1) +
           sum_payload(mutator, gc_load(mutator, payload, RIGHT), depth - 1);
}

static void free_payload(gc_mutator *mutator, gc_value payload, unsigned depth) {
    for (size_t side = LEFT; side <= RIGHT && depth > 0; side++)
        free_payload(mutator, gc_load(mutator, payload, side), depth - 1);
    gc_free(mutator, payload);
}

static bool insert(workload_run *run, gc_root *roots, uint64_t stamp, unsigned depth) {
    gc_mutator *mutator = run->mutator;
    const uint64_t key = random_mix(stamp);
    const bool empty = gc_is_null(gc_root_get(mutator, &roots[TREE]));
    if (!empty) splay(mutator, roots, key);
    if (!build_payload(run, &roots[NEW_PAYLOAD], depth, stamp)) return false;
    const gc_value node = workload_new(run, &roots[HELD], node_layout());
    if (gc_is_null(node)) return false;
    *data_word(mutator, node, KEY) = key;
    gc_init(mutator, node, PAYLOAD, gc_root_get(mutator, &roots[NEW_PAYLOAD]));
    if (!empty) {
        const gc_value top = gc_root_get(mutator, &roots[TREE]);
        const size_t side = key > key_of(mutator, top);
        gc_init(mutator, node, !side, top);
        gc_init(mutator, node, side, gc_load(mutator, top, side));
        gc_store(mutator, top, side, gc_null());
    }
    gc_root_set(mutator, &roots[TREE], node);
    gc_root_set(mutator, &roots[NEW_PAYLOAD], gc_null());
    return true;
}

/* Several threads read in no one order, so theirs is a plain sum. */
GC_INLINE uint64_t add_reading(uint64_t checksum, bool in_order, uint64_t stamp, uint64_t payload_sum) {
    return in_order ? checksum_add(checksum, payload_sum)
                    : checksum + random_mix(checksum_add(stamp, payload_sum));
}

/* Leaves the key at the top. */
static void read_key(workload_run *run, gc_root *roots, uint64_t stamp, unsigned depth) {
    const gc_value node = splay(run->mutator, roots, random_mix(stamp));
    const uint64_t sum = sum_payload(run->mutator, gc_load(run->mutator, node, PAYLOAD), depth);
    run->checksum = add_reading(run->checksum, run->threads == 1, stamp, sum);
}

static void remove_top(gc_mutator *mutator, gc_root *roots, unsigned depth) {
    gc_frame frame;
    gc_root removed;
    gc_frame_push(mutator, &frame, &removed, 1);
    const gc_value node = gc_root_get(mutator, &roots[TREE]), lesser = gc_load(mutator, node, LEFT);
    gc_root_set(mutator, &removed, node);
    gc_root_set(mutator, &roots[TREE], gc_is_null(lesser) ? gc_load(mutator, node, RIGHT) : lesser);
    if (!gc_is_null(lesser)) {
        const gc_value greatest = splay(mutator, roots, key_of(mutator, node));
        gc_store(mutator, greatest, RIGHT, gc_load(mutator, node, RIGHT));
    }
    if (gc_needs_frees()) {
        gc_free_walk_begin(mutator);
        free_payload(mutator, gc_load(mutator, node, PAYLOAD), depth);
        gc_free(mutator, node);
        gc_free_walk_end(mutator);
    }
    gc_frame_pop(mutator, &frame);
}

/* After the last round comes one that only reads. */
static bool work(workload_run *run, gc_root *roots) {
    const plan size = plan_of_thread(run->input, run->thread);
    if (size.keys == 0) return true;
    if (gc_is_null(workload_new(run, &roots[PARTS], node_layout()))) return false;
    request_batch requests = {run, REQUEST_COST};
    for (uint64_t round = 0; round <= size.rounds; round++) {
        if (!crew_goes_on(run)) return false;
        const uint64_t stride = stride_of(&size, round);
        for (uint64_t i = 0; i < size.keys; i++) {
            const uint64_t place = i * stride % size.keys;
            if (round > 0) read_key(run, roots, stamp_of(&size, round - 1, place), size.depth);
            if (round < size.rounds) {
                if (round > 0) remove_top(run->mutator, roots, size.depth);
                if (!insert(run, roots, stamp_of(&size, round, place), size.depth)) return false;
            } else if (run->threads > 1) {
                gc_poll(run->mutator);
            }
            request_batch_add(&requests, SPLAY_COST + (UINT64_C(1) << size.depth));
        }
    }
    return true;
}

/* What one thread reads, which is also what any number of them read together. */
static uint64_t model_checksum(const workload_input *input, bool in_order) {
    const plan size = plan_for(input);
    uint64_t checksum = 0;
    for (uint64_t round = 1; round <= size.rounds; round++) {
        const uint64_t stride = stride_of(&size, round);
        for (uint64_t i = 0; i < size.keys; i++) {
            const uint64_t stamp = stamp_of(&size, round - 1, i * stride % size.keys);
            uint64_t sum = 0;
            for (uint64_t leaf = 0; leaf < UINT64_C(1) << size.depth; leaf++)
                sum += stamp_expected(stamp + leaf);
            checksum = add_reading(checksum, in_order, stamp, sum);
        }
    }
    return checksum;
}

static uint64_t expected_checksum(const workload_input *input) {
    return model_checksum(input, true);
}

/* The plain sum is moved by a constant, so that the right one is the checksum of one thread. */
static workload_outcome run_splay(workload_run *run) {
    const unsigned threads = (unsigned)setting_whole(run->input, THREADS);
    const workload_outcome outcome = crew_run(run, threads, ROOTS, work, NULL);
    if (outcome == WORKLOAD_OK && threads > 1)
        run->checksum += model_checksum(run->input, true) - model_checksum(run->input, false);
    return outcome;
}

/* Further threads' spare nodes are left out, so that a multiple is the same heap for any number of them. */
static uint64_t peak_live_bytes(const workload_input *input) {
    const plan size = plan_for(input);
    return gc_layout_standard_bytes(node_layout()) +
           size.keys * bytes_per_key(size.depth, gc_layout_standard_bytes);
}

static void shrink(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes) {
    const shrink_rules rules = {{[LIVE] = SHRINK_DIVIDE}};
    shrink_settings(SETTINGS, rules, settings, divisor, text, text_bytes);
}

const workload workload_splay = {
    .name = "splay",
    .summary = "A splay tree with tree-shaped payloads, constantly replaced: high survival",
    .version = 1,
    .gives_free_hints = true,
    .settings = SETTINGS,
    .tiny_settings = "live=6K,turnover=4,payload=1",
    .peak_live_bytes = peak_live_bytes,
    .expected_checksum = expected_checksum,
    .shrink = shrink,
    .run = run_splay,
};
