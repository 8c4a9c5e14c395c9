#include "gc/parts/scheduling/payoff.h"

#include "gc/parts/scheduling/schedule.h"
#include "gc/parts/tracing/marker.h"

enum {
    /* Reusing so many bytes in the cache saves about a unit of work. */
    CACHED_BYTES_PER_UNIT = 256,
    /* Listing a slot, and coming back to it. */
    SLOT_UNITS = GC_MARK_OBJECT_UNITS,

    /* Too small a nursery costs far more in tracing than too large a one does in misses. So it starts large,
     * grows fast, and is halved only once tracing costs a negligible part of what the cache saves. */
    FIRST_NURSERY_BYTES = 16 << 20,
    GROWTH_FACTOR = 4,
    NEGLIGIBLE_SHARE = 8,
    /* Costs that differ by less than this part are the same. */
    ALIKE_SHARE = 8,
    /* Where less than this part dies, the program is building something, and waiting would not help. */
    BUILDING_SHARE = 8,

    /* A trial has this part of the free memory for a nursery, and of a full collection's work for credit. */
    TRIAL_SHARE = 8,
    /* More rides out longer bursts of survival, and loses more once they have come to stay. */
    MOST_CREDIT_SHARE = 2,
    MOST_FULLS = 16,
};

gc_payoff gc_payoff_start(size_t nursery_bytes, size_t least_bytes, size_t room) {
    if (nursery_bytes) return (gc_payoff){.nursery_bytes = nursery_bytes};
    return (gc_payoff){
        .nursery_bytes = gc_max(least_bytes, gc_min(FIRST_NURSERY_BYTES, room / 2)),
        .least_bytes = least_bytes,
        .full_room = room,
        .next_fulls = 1,
    };
}

static void set_nursery(gc_payoff *payoff, size_t bytes) {
    payoff->nursery_bytes = gc_max(bytes, payoff->least_bytes);
}

static bool are_alike(double cost, double other) {
    return cost > other - other / ALIKE_SHARE && cost < other + other / ALIKE_SHARE;
}

/* Shrinking it while a program builds its first data catches the end of that early. */
static void size_nursery(gc_payoff *payoff, gc_minor_yield yield, size_t freed_bytes, size_t room) {
    const size_t saved_units = freed_bytes / CACHED_BYTES_PER_UNIT;
    const double cost = (double)yield.units / (double)gc_max(yield.allocated_bytes, 1);
    const bool is_building = freed_bytes < yield.allocated_bytes / BUILDING_SHARE;
    if (is_building ? !payoff->has_price : yield.units < saved_units / NEGLIGIBLE_SHARE) {
        set_nursery(payoff, payoff->nursery_bytes / 2);
    } else if (is_building || yield.units <= saved_units) {
        return;
    } else if (!are_alike(cost, payoff->grown_at_cost)) {
        payoff->grown_at_cost = cost;
        payoff->grown_at_bytes = yield.allocated_bytes;
        set_nursery(payoff, gc_min(GROWTH_FACTOR * payoff->nursery_bytes, gc_max(room, payoff->full_room)));
    } else if (yield.allocated_bytes > payoff->grown_at_bytes + payoff->grown_at_bytes / GROWTH_FACTOR) {
        /* As much survives at any size. */
        set_nursery(payoff, payoff->least_bytes);
    }
}

static double gain_of(const gc_payoff *payoff, gc_minor_yield yield, size_t freed_bytes, size_t room) {
    const size_t priced_bytes = payoff->has_price ? payoff->full_room : gc_max(room, payoff->full_room / 2);
    const double price = payoff->full_units / (double)gc_max(priced_bytes, 1) + 1.0 / CACHED_BYTES_PER_UNIT;
    return (double)freed_bytes * price - (double)(yield.units + SLOT_UNITS * yield.slots);
}

static void give_way_to_full_collections(gc_payoff *payoff) {
    set_nursery(payoff, gc_min(payoff->nursery_bytes, payoff->full_room / TRIAL_SHARE));
    payoff->fulls_due = payoff->next_fulls;
    payoff->next_fulls = gc_min(GROWTH_FACTOR * payoff->next_fulls, MOST_FULLS);
}

void gc_payoff_note_minor(gc_payoff *payoff, gc_minor_yield yield, size_t room) {
    const size_t freed_bytes = gc_excess(yield.allocated_bytes, yield.survived_bytes);
    payoff->survival = 1 - (double)freed_bytes / (double)gc_max(yield.allocated_bytes, 1);
    if (!payoff->least_bytes) return;
    size_nursery(payoff, yield, freed_bytes, room);

    if (!payoff->has_price) payoff->full_units += (double)yield.units;
    const double gain = gain_of(payoff, yield, freed_bytes, room);
    payoff->credit += gain;
    if (payoff->credit > payoff->full_units / MOST_CREDIT_SHARE) {
        payoff->credit = payoff->full_units / MOST_CREDIT_SHARE;
        payoff->next_fulls = 1;
    } else if (payoff->credit < 0) {
        payoff->credit = 0;
        /* A program starts by building what it keeps, which says nothing of the rest of its run. */
        if (payoff->has_price || room < payoff->full_room / 2) give_way_to_full_collections(payoff);
    } else if (gain < 0 && room < payoff->full_room / GC_SHORT_OF_ROOM_SHARE) {
        payoff->fulls_due = 1;
    }
}

void gc_payoff_note_full(gc_payoff *payoff, uint64_t units, size_t room) {
    payoff->full_units = (double)units;
    payoff->full_room = room;
    payoff->has_price = true;
    if (payoff->fulls_due) payoff->fulls_due--;
    if (payoff->credit < payoff->full_units / TRIAL_SHARE) payoff->credit = payoff->full_units / TRIAL_SHARE;
}

size_t gc_payoff_expected_survivors(const gc_payoff *payoff, size_t room) {
    const double share = 1.25 * payoff->survival;
    return gc_min((size_t)(share * (double)payoff->nursery_bytes),
                  (size_t)(share / (1 + share) * (double)room));
}
