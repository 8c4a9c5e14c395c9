/* The binary-trees program of the Benchmarks Game: trees of many sizes are built, walked and dropped. */
#define TREE_DATA_BYTES 0
#include "workloads/synthetic/tree_share.h"

enum { DEPTH, THREADS };

static const gc_setting SETTINGS[] = {
    [DEPTH] = {"depth", GC_SETTING_COUNT, "18", .minimum = FIRST_DEPTH, .maximum = MAX_DEPTH,
               .meaning = "depth of the tree that is kept"},
    [THREADS] = THREADS_SETTING("1"),
    {0},
};

enum { KEPT_TREE, PASSING_TREE, ROOTS };

static uint64_t trees_at(unsigned passing, unsigned depth) {
    return UINT64_C(1) << (depth - passing + FIRST_DEPTH);
}

GC_INLINE void add_nodes(forest *trees, uint64_t nodes) {
    workload_run *run = trees->requests.run;
    run->checksum = checksum_add(run->checksum, nodes);
}

static OWN_C_FRAME bool pass_tree(forest *trees, gc_root *tree, unsigned depth) {
    if (!tree_bottom_up(trees, tree, depth)) return false;
    tree_built(trees, depth);
    add_nodes(trees, tree_walk(trees, gc_root_get(trees->mutator, tree), depth));
    tree_drop(trees->mutator, tree);
    return true;
}

static OWN_C_FRAME bool pass_share(forest *trees, gc_root *tree, unsigned depth) {
    if (!tree_build_share(trees, tree, depth, tree_bottom_up)) return false;
    add_nodes(trees, tree_walk_share(trees, tree, depth));
    tree_drop_share(trees->mutator, tree);
    return true;
}

static bool pass_trees(forest *trees, gc_root *tree, unsigned passing, unsigned depth) {
    const workload_run *run = trees->requests.run;
    if (trees_stay_whole(passing, depth, run->threads)) {
        for (uint64_t i = crew_part_of(trees_at(passing, depth), run->thread, run->threads).count; i > 0; i--)
            if (!pass_tree(trees, tree, passing)) return false;
    } else {
        for (uint64_t i = trees_at(passing, depth); i > 0; i--)
            if (!pass_share(trees, tree, passing)) return false;
    }
    return crew_goes_on(run);
}

static bool work(workload_run *run, gc_root *roots) {
    const unsigned depth = tree_depth_setting(run->input, DEPTH);
    forest trees = forest_for(run);
    if (!pass_share(&trees, &roots[PASSING_TREE], depth + 1)) return false;
    if (!tree_build_share(&trees, &roots[KEPT_TREE], depth, tree_bottom_up)) return false;
    for (unsigned passing = FIRST_DEPTH; passing <= depth; passing += DEPTH_STEP)
        if (!pass_trees(&trees, &roots[PASSING_TREE], passing, depth)) return false;
    add_nodes(&trees, tree_walk_share(&trees, &roots[KEPT_TREE], depth));
    return true;
}

static workload_outcome run_binary_trees(workload_run *run) {
    return crew_run(run, (unsigned)setting_whole(run->input, THREADS), ROOTS, work, NULL);
}

static uint64_t checksum_of_thread(unsigned depth, unsigned thread, unsigned threads) {
    uint64_t checksum = checksum_add(0, tree_share_nodes(depth + 1, thread, threads));
    for (unsigned passing = FIRST_DEPTH; passing <= depth; passing += DEPTH_STEP) {
        const bool whole = trees_stay_whole(passing, depth, threads);
        const uint64_t trees = trees_at(passing, depth);
        const uint64_t nodes = whole ? tree_nodes(passing) : tree_share_nodes(passing, thread, threads);
        for (uint64_t i = whole ? crew_part_of(trees, thread, threads).count : trees; i > 0; i--)
            checksum = checksum_add(checksum, nodes);
    }
    return checksum_add(checksum, tree_share_nodes(depth, thread, threads));
}

static uint64_t expected_checksum(const workload_input *input) {
    const unsigned threads = (unsigned)setting_whole(input, THREADS);
    uint64_t checksum = 0;
    for (unsigned thread = 0; thread < threads; thread++)
        checksum += checksum_of_thread(tree_depth_setting(input, DEPTH), thread, threads);
    return checksum;
}

static uint64_t peak_live_bytes(const workload_input *input) {
    return tree_bytes(tree_depth_setting(input, DEPTH) + 1);
}

static void shrink(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes) {
    shrink_settings(SETTINGS, (shrink_rules){{[DEPTH] = SHRINK_DEPTH}}, settings, divisor, text, text_bytes);
}

const workload workload_binary_trees = {
    .name = "binary-trees",
    .summary = "Trees of many sizes, built bottom-up, walked and dropped",
    .version = 1,
    .gives_free_hints = true,
    .settings = SETTINGS,
    .tiny_settings = "depth=5",
    .peak_live_bytes = peak_live_bytes,
    .expected_checksum = expected_checksum,
    .shrink = shrink,
    .run = run_binary_trees,
};
