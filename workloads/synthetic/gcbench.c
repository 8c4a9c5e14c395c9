/* GCBench, after Ellis, Kovac and Boehm: short-lived trees of many sizes, built from the top and from the
 * bottom, beside a tree and an array that last. */
#define TREE_DATA_BYTES (2 * sizeof(int32_t))
#include "workloads/synthetic/tree_share.h"

#include <stdatomic.h>
#include <string.h>

enum { DEPTH, STRETCH, ARRAY, HOLES, THREADS };

static const gc_setting SETTINGS[] = {
    [DEPTH] = {"depth", GC_SETTING_COUNT, "16", .minimum = FIRST_DEPTH, .maximum = MAX_DEPTH - 1,
               .meaning = "depth of the tree that is kept"},
    [STRETCH] = {"stretch", GC_SETTING_COUNT, "1", .maximum = 1,
                 .meaning = "1: begin with a tree four times as large, and drop it"},
    [ARRAY] = {"array", GC_SETTING_COUNT, "500000", .maximum = 1e9, .meaning = "doubles in the kept array"},
    [HOLES] = {"holes", GC_SETTING_COUNT, "0", .maximum = 1,
               .meaning = "1: allocate garbage of mixed sizes between the nodes"},
    [THREADS] = THREADS_SETTING("1"),
    {0},
};

enum { KEPT_TREE, KEPT_ARRAY, PASSING_TREE, HOLE, ROOTS };
enum { HOLE_SIZES = 256 };

typedef struct gcbench {
    forest trees; /* first, so that make_hole can find the rest */
    gc_root *roots;
    uint16_t hole_words[HOLE_SIZES];
    unsigned next_hole;
    tree_builder *bottom_up;
    tree_builder *populate; /* gives a leaf its descendants, top-down */
} gcbench;

/* What all threads find in the kept data. */
typedef struct findings {
    _Atomic uint64_t nodes;
    uint64_t array_sum;
} findings;

typedef enum direction { TOP_DOWN, BOTTOM_UP } direction;

static bool make_hole(forest *trees) {
    gcbench *bench = (gcbench *)trees;
    const size_t words = bench->hole_words[bench->next_hole++ % HOLE_SIZES];
    if (words == 0) return true;
    const gc_layout hole = gc_blob((1 + words) * GC_WORD_BYTES);
    if (gc_is_null(workload_new(trees->requests.run, &bench->roots[HOLE], hole))) return false;
    root_drop(trees->mutator, &bench->roots[HOLE]);
    return true;
}

static void draw_holes(gcbench *bench, uint64_t seed) {
    random_state random = random_seeded(seed);
    for (size_t i = 0; i < HOLE_SIZES; i++)
        while (random_unit(&random) >= 0.15) bench->hole_words[i]++;
}

GC_INLINE bool add_child(gc_mutator *mutator, const gc_root *parent, size_t side, gc_root *into) {
    const gc_value child = gc_new(mutator, into, node_layout());
    if (gc_is_null(child)) return false;
    gc_store(mutator, gc_root_get(mutator, parent), side, child);
    return true;
}

/* The top-down counterpart of tree_join_subtrees. */
GC_INLINE bool add_subtrees(forest *trees, const gc_root *parent, unsigned depth, tree_builder *self,
                            tree_hook *before_child) {
    gc_mutator *mutator = trees->mutator;
    gc_frame frame;
    gc_root children[CHILDREN];
    gc_frame_push(mutator, &frame, children, CHILDREN);
    bool built =
        (!before_child || before_child(trees)) && add_child(mutator, parent, LEFT, &children[LEFT]) &&
        (!before_child || before_child(trees)) && add_child(mutator, parent, RIGHT, &children[RIGHT]);
    if (built && depth > 1) {
        built = self(trees, &children[LEFT], depth - 1) && self(trees, &children[RIGHT], depth - 1);
        tree_subtree_built(trees, depth);
    }
    gc_frame_pop(mutator, &frame);
    return built;
}

static bool populate(forest *trees, gc_root *parent, unsigned depth) {
    return add_subtrees(trees, parent, depth, populate, NULL);
}

static bool populate_with_holes(forest *trees, gc_root *parent, unsigned depth) {
    return add_subtrees(trees, parent, depth, populate_with_holes, make_hole);
}

static bool bottom_up_with_holes(forest *trees, gc_root *into, unsigned depth) {
    return tree_join_subtrees(trees, into, depth, bottom_up_with_holes, make_hole);
}

GC_INLINE bool top_down(forest *trees, gc_root *into, unsigned depth) {
    return tree_leaf(trees->mutator, into) && ((gcbench *)trees)->populate(trees, into, depth);
}

static OWN_C_FRAME bool pass_tree(gcbench *bench, direction way, unsigned depth) {
    forest *trees = &bench->trees;
    gc_root *tree = &bench->roots[PASSING_TREE];
    if (!(way == BOTTOM_UP ? bench->bottom_up(trees, tree, depth) : top_down(trees, tree, depth)))
        return false;
    tree_built(trees, depth);
    tree_drop(trees->mutator, tree);
    return true;
}

static OWN_C_FRAME bool pass_share(gcbench *bench, direction way, unsigned depth) {
    gc_root *tree = &bench->roots[PASSING_TREE];
    if (!tree_build_share(&bench->trees, tree, depth, way == BOTTOM_UP ? bench->bottom_up : top_down))
        return false;
    tree_drop_share(bench->trees.mutator, tree);
    return true;
}

static bool pass_trees(gcbench *bench, direction way, unsigned passing, unsigned depth) {
    const workload_run *run = bench->trees.requests.run;
    const uint64_t count = 2 * tree_nodes(depth + 2) / tree_nodes(passing);
    if (trees_stay_whole(passing, depth - depth % DEPTH_STEP, run->threads)) {
        for (uint64_t i = crew_part_of(count, run->thread, run->threads).count; i > 0; i--)
            if (!pass_tree(bench, way, passing)) return false;
    } else {
        for (uint64_t i = count; i > 0; i--)
            if (!pass_share(bench, way, passing)) return false;
    }
    return crew_goes_on(run);
}

static uint64_t element_bits(uint64_t index) {
    const double element = 1.0 / (double)(index + 1);
    uint64_t bits;
    memcpy(&bits, &element, sizeof bits);
    return bits;
}

/* Inlined in `work`, these two loops take more instructions for each element. */
static __attribute__((noinline)) bool make_array(workload_run *run, gc_root *into, uint64_t length) {
    const gc_value array = workload_new(run, into, gc_blob(length * sizeof(double)));
    if (gc_is_null(array)) return false;
    uint64_t *elements = data_word(run->mutator, array, 0);
    request_batch requests = {run, 4096};
    for (uint64_t i = 0; i < length / 2; i++) {
        elements[i] = element_bits(i);
        request_batch_add(&requests, 1);
    }
    return true;
}

static __attribute__((noinline)) uint64_t sum_array(workload_run *run, gc_value array, uint64_t length) {
    const uint64_t *elements = data_word(run->mutator, array, 0);
    request_batch requests = {run, 8192};
    uint64_t sum = 0;
    for (uint64_t i = 0; i < length; i++) {
        sum += elements[i];
        request_batch_add(&requests, 1);
    }
    return sum;
}

static bool work(workload_run *run, gc_root *roots) {
    const unsigned depth = tree_depth_setting(run->input, DEPTH);
    const uint64_t length = setting_whole(run->input, ARRAY);
    const bool holes = setting_whole(run->input, HOLES);
    gcbench bench = {
        .trees = forest_for(run),
        .roots = roots,
        .bottom_up = holes ? bottom_up_with_holes : tree_bottom_up,
        .populate = holes ? populate_with_holes : populate,
    };
    if (holes) draw_holes(&bench, run->input->seed);

    if (setting_whole(run->input, STRETCH) && !pass_share(&bench, BOTTOM_UP, depth + 2)) return false;
    /* The array beside others' shares of that tree could pass the peak. */
    if (!crew_meet(run) || !tree_build_share(&bench.trees, &roots[KEPT_TREE], depth, top_down)) return false;
    const bool has_array = run->thread == 0;
    if (has_array && !make_array(run, &roots[KEPT_ARRAY], length)) return false;

    for (unsigned passing = FIRST_DEPTH; passing <= depth; passing += DEPTH_STEP)
        for (direction way = TOP_DOWN; way <= BOTTOM_UP; way++)
            if (!pass_trees(&bench, way, passing, depth)) return false;

    findings *found = crew_shared(run);
    found->nodes += tree_walk_share(&bench.trees, &roots[KEPT_TREE], depth);
    if (has_array) found->array_sum = sum_array(run, gc_root_get(run->mutator, &roots[KEPT_ARRAY]), length);
    return true;
}

static workload_outcome run_gcbench(workload_run *run) {
    findings found = {0};
    const workload_outcome outcome =
        crew_run(run, (unsigned)setting_whole(run->input, THREADS), ROOTS, work, &found);
    if (outcome == WORKLOAD_OK) run->checksum = checksum_add(found.nodes, found.array_sum);
    return outcome;
}

static uint64_t expected_checksum(const workload_input *input) {
    uint64_t sum = 0;
    for (uint64_t i = 0; i < setting_whole(input, ARRAY) / 2; i++) sum += element_bits(i);
    return checksum_add(tree_nodes(tree_depth_setting(input, DEPTH)), sum);
}

static uint64_t peak_live_bytes(const workload_input *input) {
    const unsigned depth = tree_depth_setting(input, DEPTH);
    const uint64_t stretch = setting_whole(input, STRETCH) ? tree_bytes(depth + 2) : 0;
    const uint64_t steady = tree_bytes(depth) + tree_bytes(depth - depth % DEPTH_STEP) +
                            gc_layout_standard_bytes(gc_blob(setting_whole(input, ARRAY) * sizeof(double)));
    return stretch > steady ? stretch : steady;
}

static void shrink(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes) {
    const shrink_rules rules = {{[DEPTH] = SHRINK_DEPTH, [ARRAY] = SHRINK_DIVIDE}};
    shrink_settings(SETTINGS, rules, settings, divisor, text, text_bytes);
}

const workload workload_gcbench = {
    .name = "gcbench",
    .summary = "Short-lived trees of many sizes, beside a tree and an array that last",
    .version = 1,
    .gives_free_hints = true,
    .settings = SETTINGS,
    .tiny_settings = "depth=4,array=100",
    .peak_live_bytes = peak_live_bytes,
    .expected_checksum = expected_checksum,
    .shrink = shrink,
    .run = run_gcbench,
};
