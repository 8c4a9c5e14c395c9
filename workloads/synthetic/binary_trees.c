/* The binary-trees program of the Benchmarks Game: trees of many sizes are built, walked and dropped. */
#define TREE_DATA_BYTES 0
#include "workloads/synthetic/tree_share.h"

#include <stdatomic.h>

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

/* The nodes that all threads have walked. */
typedef struct findings {
    _Atomic uint64_t first, kept;
    _Atomic uint64_t passing[MAX_DEPTH + 1]; /* in all trees of that depth */
} findings;

static OWN_C_FRAME bool pass_tree(forest *trees, gc_root *tree, unsigned depth, uint64_t *nodes) {
    if (!tree_bottom_up(trees, tree, depth)) return false;
    tree_built(trees, depth);
    *nodes += tree_walk(trees, gc_root_get(trees->mutator, tree), depth);
    tree_drop(trees->mutator, tree);
    return true;
}

static OWN_C_FRAME bool pass_share(forest *trees, gc_root *tree, unsigned depth, uint64_t *nodes) {
    if (!tree_build_share(trees, tree, depth, tree_bottom_up)) return false;
    *nodes += tree_walk_share(trees, tree, depth);
    tree_drop_share(trees->mutator, tree);
    return true;
}

static bool pass_trees(forest *trees, gc_root *tree, unsigned passing, unsigned depth) {
    const workload_run *run = trees->requests.run;
    uint64_t nodes = 0;
    if (trees_stay_whole(passing, depth, run->threads)) {
        for (uint64_t i = crew_part_of(trees_at(passing, depth), run->thread, run->threads).count; i > 0; i--)
            if (!pass_tree(trees, tree, passing, &nodes)) return false;
    } else {
        for (uint64_t i = trees_at(passing, depth); i > 0; i--)
            if (!pass_share(trees, tree, passing, &nodes)) return false;
    }
    findings *found = crew_shared(run);
    found->passing[passing] += nodes;
    return crew_goes_on(run);
}

static bool work(workload_run *run, gc_root *roots) {
    const unsigned depth = tree_depth_setting(run->input, DEPTH);
    findings *found = crew_shared(run);
    forest trees = forest_for(run);
    uint64_t nodes = 0;
    if (!pass_share(&trees, &roots[PASSING_TREE], depth + 1, &nodes)) return false;
    found->first += nodes;
    if (!tree_build_share(&trees, &roots[KEPT_TREE], depth, tree_bottom_up)) return false;
    for (unsigned passing = FIRST_DEPTH; passing <= depth; passing += DEPTH_STEP)
        if (!pass_trees(&trees, &roots[PASSING_TREE], passing, depth)) return false;
    found->kept += tree_walk_share(&trees, &roots[KEPT_TREE], depth);
    return true;
}

/* Of every tree's nodes in turn. What does not divide among the trees of a depth goes to the first. */
static uint64_t checksum_of_findings(const findings *found, unsigned depth) {
    uint64_t checksum = checksum_add(0, found->first);
    for (unsigned passing = FIRST_DEPTH; passing <= depth; passing += DEPTH_STEP) {
        const uint64_t trees = trees_at(passing, depth), nodes = found->passing[passing];
        checksum = checksum_add(checksum, nodes / trees + nodes % trees);
        for (uint64_t i = 1; i < trees; i++) checksum = checksum_add(checksum, nodes / trees);
    }
    return checksum_add(checksum, found->kept);
}

static workload_outcome run_binary_trees(workload_run *run) {
    findings found = {0};
    const workload_outcome outcome =
        crew_run(run, (unsigned)setting_whole(run->input, THREADS), ROOTS, work, &found);
    if (outcome == WORKLOAD_OK)
        run->checksum = checksum_of_findings(&found, tree_depth_setting(run->input, DEPTH));
    return outcome;
}

static uint64_t expected_checksum(const workload_input *input) {
    const unsigned depth = tree_depth_setting(input, DEPTH);
    findings whole = {.first = tree_nodes(depth + 1), .kept = tree_nodes(depth)};
    for (unsigned passing = FIRST_DEPTH; passing <= depth; passing += DEPTH_STEP)
        whole.passing[passing] = trees_at(passing, depth) * tree_nodes(passing);
    return checksum_of_findings(&whole, depth);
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
