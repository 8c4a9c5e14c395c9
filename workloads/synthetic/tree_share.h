/* One thread's share of a tree. Were each thread to build whole trees, the live size would grow with their
 * number. So a large tree is cut into equal pieces, and each thread joins its own with nodes from above the
 * cut. Together they allocate just the tree's nodes. A lone thread's share is the tree itself. */
#ifndef WORKLOADS_SYNTHETIC_TREE_SHARE_H
#define WORKLOADS_SYNTHETIC_TREE_SHARE_H

#include "workloads/synthetic/crew.h"
#include "workloads/synthetic/tree.h"

typedef struct tree_share {
    uint64_t pieces; /* none, where there are more threads than pieces */
    unsigned depth;  /* of a piece */
    bool has_joint;  /* the node that would join it to the shares before it, which is dropped at once */
} tree_share;

GC_INLINE tree_share tree_share_of(unsigned depth, unsigned thread, unsigned threads) {
    /* More pieces even the shares out, and each is walked with no safepoint. */
    enum { LEAST_PIECES_EACH = 16 };
    unsigned piece = depth;
    while (threads > 1 && piece > 1 &&
           (piece > REQUEST_DEPTH || UINT64_C(1) << (depth - piece) < (uint64_t)LEAST_PIECES_EACH * threads))
        piece--;
    const crew_part part = crew_part_of(UINT64_C(1) << (depth - piece), thread, threads);
    return (tree_share){part.count, piece, part.count > 0 && part.first > 0};
}

/* Whether threads take whole trees of this depth, of which none passes that is deeper than `deepest`. */
static bool trees_stay_whole(unsigned depth, unsigned deepest, unsigned threads) {
    return threads == 1 || (depth <= REQUEST_DEPTH && threads * tree_nodes(depth) <= tree_nodes(deepest));
}

static bool tree_join_pieces(forest *trees, gc_root *into, uint64_t pieces, unsigned depth,
                             tree_builder *piece) {
    if (pieces == 1) {
        if (!piece(trees, into, depth)) return false;
        tree_built(trees, depth);
        return true;
    }
    gc_mutator *mutator = trees->mutator;
    gc_frame frame;
    gc_root halves[CHILDREN];
    gc_frame_push(mutator, &frame, halves, CHILDREN);
    gc_value parent = gc_null();
    if (tree_join_pieces(trees, &halves[LEFT], pieces / 2, depth, piece) &&
        tree_join_pieces(trees, &halves[RIGHT], pieces - pieces / 2, depth, piece))
        parent = workload_new(trees->requests.run, into, node_layout());
    for (size_t side = LEFT; side <= RIGHT && !gc_is_null(parent); side++)
        gc_init(mutator, parent, side, gc_root_get(mutator, &halves[side]));
    gc_frame_pop(mutator, &frame);
    return !gc_is_null(parent);
}

GC_INLINE tree_share tree_own_share(const forest *trees, unsigned depth) {
    return tree_share_of(depth, trees->requests.run->thread, trees->requests.run->threads);
}

static bool tree_build_share(forest *trees, gc_root *into, unsigned depth, tree_builder *piece) {
    const tree_share share = tree_own_share(trees, depth);
    if (share.has_joint) {
        if (gc_is_null(workload_new(trees->requests.run, into, node_layout()))) return false;
        root_drop(trees->mutator, into);
    }
    return share.pieces == 0 || tree_join_pieces(trees, into, share.pieces, share.depth, piece);
}

static uint64_t tree_walk_pieces(forest *trees, const gc_root *tree, uint64_t pieces, unsigned depth) {
    gc_mutator *mutator = trees->mutator;
    if (pieces == 1) return tree_walk(trees, gc_root_get(mutator, tree), depth);
    gc_frame frame;
    gc_root half;
    gc_frame_push(mutator, &frame, &half, 1);
    gc_poll(mutator);
    gc_root_set(mutator, &half, gc_load(mutator, gc_root_get(mutator, tree), LEFT));
    uint64_t nodes = 1 + tree_walk_pieces(trees, &half, pieces / 2, depth);
    gc_root_set(mutator, &half, gc_load(mutator, gc_root_get(mutator, tree), RIGHT));
    nodes += tree_walk_pieces(trees, &half, pieces - pieces / 2, depth);
    gc_frame_pop(mutator, &frame);
    return nodes;
}

/* With its joint, so that the shares add up to the tree. */
static uint64_t tree_walk_share(forest *trees, const gc_root *tree, unsigned depth) {
    const tree_share share = tree_own_share(trees, depth);
    return share.pieces == 0 ? 0 : share.has_joint + tree_walk_pieces(trees, tree, share.pieces, share.depth);
}

GC_INLINE void tree_drop_share(gc_mutator *mutator, gc_root *tree) {
    if (!gc_is_null(gc_root_get(mutator, tree))) tree_drop(mutator, tree);
}

#endif
