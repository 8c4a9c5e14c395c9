/* The two passes that turn a history into code. Between them is a plan: steps that name objects, as if each
 * had a register of its own. An object is in its register from a birth or a load up to the last step that
 * names it before its next load. */
#ifndef WORKLOADS_REPLAY_COMPILER_PLANNER_H
#define WORKLOADS_REPLAY_COMPILER_PLANNER_H

#include "workloads/replay/code.h"
#include "workloads/replay/compiler/history.h"

typedef enum plan_kind {
    PLAN_STORE, /* of `other` into that slot of `object` */
    PLAN_INIT,  /* a store that gc_init may do */
    PLAN_LOAD,  /* `object` comes into a register from that slot of `other` */
    PLAN_HOLD,  /* `object` stays in its register up to here */
    PLAN_POLL,
    PLAN_ROOT_WRITES, /* the program made so many of late */
    PLAN_REQUEST,     /* one of the program's own ends */
    PLAN_ENTRY,       /* `object` is the entry of the death before, which is otherwise the same as its cell */
    PLAN_REGION_BEGINS,
    PLAN_REGION_ENDS,

    /* These carry the object's layout, which the second pass must know from the last time that it is named.
     */
    PLAN_BIRTH,
    PLAN_FIRST_DEATH, /* of a batch */
    PLAN_DEATH,
    PLAN_SURVIVAL, /* it is live at the end */
    PLAN_KEEP,     /* the same, and it stays in its register for good */
} plan_kind;

GC_INLINE step plan_life_step(plan_kind kind, trace_cell object, gc_layout layout, uint8_t payload_byte) {
    return step_make(kind, layout.bytes << 8 | payload_byte, object, (uint32_t)layout.values);
}

GC_INLINE gc_layout plan_layout(step life) {
    return gc_mixed(life.other, step_number(life) >> 8);
}

GC_INLINE uint8_t plan_payload_byte(step life) {
    return (uint8_t)step_number(life);
}

typedef struct plan_options {
    bool cut_cycles;
    uint64_t startup_births; /* of which only the survivors are made */
    teardown left_out;
    trace_marks marks; /* those of the region are zero where they do not bound what is measured */
} plan_options;

/* Describes the history and plans its replay, in one walk that uses it up. Fills in the header's description,
 * added stores, live bytes, entries and slots. */
bool plan_make(history *past, const plan_options *options, spool *plan, replay_header *header);

/* Assigns registers, writes the pieces, and fills in the rest of the header. It uses the plan up. */
bool plan_encode(spool *plan, size_t cell_count, const plan_options *options, int output, size_t piece_words,
                 replay_header *header);

#endif
