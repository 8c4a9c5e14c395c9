#include "gc/parts/generations/tenuring.h"

enum {
    /* Eden is this many times the work that would be no more in a larger one. Copying a byte costs some tens
     * of times what allocating it outside the cache does, so more would leave the cache for too little. */
    EDEN_FOR_FIXED_WORK = 64,
    /* That work varies with where a collection catches the program, so eden shrinks by this factor at most.
     */
    SHRINKING = 2,
    /* Listing a slot and visiting it cost about as much as copying so many bytes. */
    REMEMBERED_SLOT_BYTES = 16,
    /* A sample's most, as a part of the room. Larger is surer of what dies young, and copies more in vain. */
    SAMPLE_OF_ROOM = 16,
    LEAST_SAMPLE_BYTES = 4 * GC_SMALL_MAX_BYTES,
    /* The first eden that is promoted in place is this many times the sample. */
    IN_PLACE_FOR_SAMPLE = 4,
    /* To leave the cache for the largest eden, this part of all that is allocated must die by waiting. */
    LATE_DEATHS_SHARE = 8,
    /* Aging copies every survivor again, which is worth it if this part of them are about to die. */
    DOOMED_SHARE = 4,
};

/* Where less than this survives, the short pauses of copying are worth its cost in any heap. */
static const double LITTLE = 0.25;

gc_tenuring gc_tenuring_fixed(size_t eden_bytes) {
    return (gc_tenuring){.eden_bytes = eden_bytes, .tenure = GC_PROMOTE_AGED};
}

gc_tenuring gc_tenuring_adaptive(size_t least_bytes, bool may_promote_in_place) {
    return (gc_tenuring){.eden_bytes = least_bytes,
                         .tenure = GC_PROMOTE_AGED,
                         .least_bytes = least_bytes,
                         .may_promote_in_place = may_promote_in_place};
}

/* A byte that enters the old space costs live/free bytes of tracing in full collections. If the share s
 * survives, copying costs s + s live/free for each byte allocated, and promoting all costs live/free. So
 * copying pays while s < live/(live + free), which is the occupancy. */
static bool copying_pays(const gc_tenuring *tenuring, size_t survived_bytes, size_t allocated_bytes) {
    const double share = (double)survived_bytes / (double)allocated_bytes + tenuring->barrier_share;
    return share <= LITTLE || share <= tenuring->occupancy;
}

static void copy_an_eden_of(gc_tenuring *tenuring, size_t bytes, size_t room) {
    tenuring->tenure = GC_PROMOTE_AGED;
    tenuring->in_place_bytes = 0;
    tenuring->wanted_bytes = gc_max(gc_min(bytes, room), tenuring->wanted_bytes / SHRINKING);
    tenuring->eden_bytes = tenuring->least_bytes;
    while (tenuring->eden_bytes < tenuring->wanted_bytes) tenuring->eden_bytes *= 2;
}

static void take_a_sample(gc_tenuring *tenuring, size_t room) {
    tenuring->tenure = GC_PROMOTE_AT_ONCE;
    tenuring->wanted_bytes = 0;
    tenuring->eden_bytes = gc_min(tenuring->least_bytes, gc_max(room / SAMPLE_OF_ROOM, LEAST_SAMPLE_BYTES));
}

void gc_tenuring_note_copying(gc_tenuring *tenuring, gc_survival survival, size_t room) {
    const size_t allocated = survival.allocated_bytes;
    if (!tenuring->least_bytes || !allocated) return;
    tenuring->barrier_share = (double)(survival.remembered_slots * REMEMBERED_SLOT_BYTES) / (double)allocated;
    const size_t survived = survival.older_bytes + survival.newer_bytes + survival.large_bytes;
    const bool pays = copying_pays(tenuring, survived, allocated);
    const bool was_cut_short = allocated < tenuring->eden_bytes / 4 * 3;
    if (was_cut_short) tenuring->largest_eden_pays = pays;
    /* In an eden of any size, all but the newest objects would survive as those of the older half did. */
    const bool larger_would_pay =
        !was_cut_short && copying_pays(tenuring, 2 * survival.older_bytes + survival.large_bytes, allocated);

    if (pays || larger_would_pay || !tenuring->may_promote_in_place) {
        const size_t doomed = gc_excess(survival.newer_bytes, survival.older_bytes);
        /* A large object has no second chance, so one that was only caught in use would die old. */
        const size_t fixed_work = doomed + survival.large_bytes + survival.overhead_bytes;
        copy_an_eden_of(tenuring, EDEN_FOR_FIXED_WORK * fixed_work, room);
        if (doomed < 2 * survival.older_bytes / DOOMED_SHARE) tenuring->tenure = GC_PROMOTE_AT_ONCE;
    } else if (tenuring->largest_eden_pays) {
        copy_an_eden_of(tenuring, room, room);
    } else if (tenuring->tenure == GC_PROMOTE_AGED) {
        take_a_sample(tenuring, room); /* which also empties the survivor space */
    } else {
        tenuring->tenure = GC_PROMOTE_IN_PLACE;
        const size_t grown = gc_min(tenuring->in_place_bytes, SIZE_MAX / 4) / 2 * 3;
        /* A sample may be cut short after one word, and the next eden must hold any small object. */
        const size_t sample = gc_max(gc_min(allocated, tenuring->least_bytes), GC_SMALL_MAX_BYTES);
        tenuring->eden_bytes = tenuring->in_place_bytes = gc_max(grown, IN_PLACE_FOR_SAMPLE * sample);
    }
}

void gc_tenuring_note_promotion_in_place(gc_tenuring *tenuring, size_t room) {
    take_a_sample(tenuring, room);
}

void gc_tenuring_note_compaction(gc_tenuring *tenuring, gc_hindsight latest, const gc_budget *budget) {
    tenuring->occupancy = (double)(budget->used_bytes - budget->side_bytes - budget->reserve_bytes) /
                          (double)(budget->limit_bytes - budget->side_bytes - budget->reserve_bytes);
    if (!tenuring->least_bytes || !latest.allocated_bytes) return;
    tenuring->largest_eden_pays = copying_pays(tenuring, latest.live_bytes, latest.allocated_bytes);
    const bool many_die_late =
        latest.promoted_bytes - latest.live_bytes > latest.allocated_bytes / LATE_DEATHS_SHARE;
    if (many_die_late && (tenuring->largest_eden_pays || !tenuring->may_promote_in_place))
        copy_an_eden_of(tenuring, gc_budget_available(budget), gc_budget_available(budget));
}
