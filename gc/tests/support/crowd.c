#include "crowd_parts.h"

#include <gclab/inline/races.h>
#include <sched.h>
#include <unistd.h>

/* Enough for a collection to seal some. */
enum { DEEP_FRAMES = 600, OPERATIONS_UNDER_A_ROOT = 200 };

static crowd the_crowd;

typedef struct events {
    bool is_paused, is_stopping, has_stopped_all, is_waiting;
} events;

static _Thread_local events on_this_thread;
static unsigned stops_under_way;

static void pause_begins(void *context) {
    (void)context;
    EXPECT(!on_this_thread.is_paused && !on_this_thread.is_waiting &&
           on_this_thread.is_stopping == on_this_thread.has_stopped_all);
    on_this_thread.is_paused = true;
}

static void expect_all_to_be_safe(void) {
    for (size_t i = 0; i < CROWD_MAX_THREADS; i++)
        EXPECT_THAT(!__atomic_load_n(&the_crowd.members[i].gardener.is_walking, __ATOMIC_RELAXED),
                    "a mutator runs while the world is stopped");
}

static void pause_ends(void *context, const gc_pause *pause) {
    (void)context;
    EXPECT(on_this_thread.is_paused);
    on_this_thread.is_paused = false;
    if (the_crowd.plan.threads > 1 && pause->stops_all) EXPECT(on_this_thread.has_stopped_all);
}

static void stop_begins(void *context) {
    (void)context;
    EXPECT(!on_this_thread.is_stopping);
    on_this_thread.is_stopping = true;
}

static void stop_reached(void *context) {
    (void)context;
    EXPECT(on_this_thread.is_stopping && !on_this_thread.has_stopped_all);
    EXPECT_NUMBERS(__atomic_fetch_add(&stops_under_way, 1, __ATOMIC_RELAXED), ==, 0);
    on_this_thread.has_stopped_all = true;
    expect_all_to_be_safe();
}

static void stop_ends(void *context) {
    (void)context;
    EXPECT(on_this_thread.has_stopped_all && !on_this_thread.is_paused);
    __atomic_fetch_sub(&stops_under_way, 1, __ATOMIC_RELAXED);
    on_this_thread.is_stopping = on_this_thread.has_stopped_all = false;
}

static void wait_begins(void *context) {
    (void)context;
    EXPECT(!on_this_thread.is_waiting && !on_this_thread.is_stopping);
    on_this_thread.is_waiting = true;
}

static void wait_ends(void *context, const gc_wait *wait) {
    (void)context;
    EXPECT(on_this_thread.is_waiting && gc_cause_name(wait->cause));
    on_this_thread.is_waiting = false;
}

/* The collector's own threads come here too. Each thread draws from the seed and its order of arrival. */
static void yield_now_and_then(void) {
    static uint64_t arrivals;
    static _Thread_local gardener dice;
    if (!dice.random_state)
        dice.random_state = suite_seed() << 32 | __atomic_add_fetch(&arrivals, 1, __ATOMIC_RELAXED);
    const size_t draw = gardener_random(&dice, 2048);
    if (draw == 0)
        usleep(20);
    else if (draw < 16)
        sched_yield();
}

static unsigned threads_allowed(crowd_plan plan) {
    return suite_abilities().several_mutators ? plan.threads : 1;
}

gc_heap *crowd_open(crowd_plan plan) {
    /* A copy reserve and rounding, and for each thread a block of every size class that it uses. */
    enum { ROOM_FOR_EACH_BYTE = 3, BYTES_FOR_EACH_THREAD = 256 * KIB };
    const unsigned threads = threads_allowed(plan);
    const size_t live_bytes = (threads + 2) * garden_most_bytes(plan.plants);
    gc_options options = plan.options;
    options.heap_bytes = MIB + ROOM_FOR_EACH_BYTE * live_bytes + (size_t)threads * BYTES_FOR_EACH_THREAD +
                         suite_this_variant()->claimed_bytes;
    if (suite_abilities().conservative) options.heap_bytes *= 4;
    if (!suite_abilities().reclaims_cycles) options.heap_bytes += plan.operations * 64;
    if (plan.resizes) {
        options.max_heap_bytes = 2 * options.heap_bytes;
        options.heap_bytes = MIB + suite_this_variant()->claimed_bytes;
    }
    options.settings = suite_this_variant()->settings;
    options.max_mutators = threads;
    options.listener = (gc_listener){.pause_begins = pause_begins, .pause_ends = pause_ends};
    options.thread_listener = (gc_thread_listener){.stop_begins = stop_begins,
                                                   .stop_reached = stop_reached,
                                                   .stop_ends = stop_ends,
                                                   .wait_begins = wait_begins,
                                                   .wait_ends = wait_ends};
#ifdef GCLAB_CHECKED
    options.check = true;
#endif
    gc_yield_hook = yield_now_and_then;
    gc_error error;
    gc_heap *heap = gc_heap_create(&options, &error);
    EXPECT_THAT(heap, "%s", error.message);
    return heap;
}

static size_t draw(member *self, size_t bound) {
    return gardener_random(&self->gardener, bound);
}

static void put_garden_down(member *self) {
    gardener *own = &self->gardener;
    garden_empty_hands(own);
    const size_t stall = FIRST_STALL + (size_t)((plot *)own->garden - self->crowd->plots);
    gc_store_release(own->mutator, member_board(self), stall, gardener_get(own, SHELF_ROOT));
    gardener_set(own, SHELF_ROOT, gc_null());
    own->garden = NULL;
}

/* There are more gardens than threads. */
static void pick_garden_up(member *self) {
    gardener *own = &self->gardener;
    for (size_t number = draw(self, self->crowd->plot_count);;
         number = (number + 1) % self->crowd->plot_count) {
        const gc_value shelf = gc_load_acquire(own->mutator, member_board(self), FIRST_STALL + number);
        gardener_set(own, SHELF_ROOT, shelf);
        if (gc_is_null(shelf) ||
            !gc_compare_and_swap(own->mutator, member_board(self), FIRST_STALL + number, shelf, gc_null()))
            continue;
        own->garden = &self->crowd->plots[number].garden;
        EXPECT_NUMBERS(gc_load(own->mutator, shelf, own->garden->shelf_slots + PLOT_NUMBER).bits, ==,
                       gc_from_int((intptr_t)number).bits);
        return;
    }
}

/* The garden may forget a plant that only another root keeps, so this has a copy of its model. */
typedef struct kept_plant {
    plant model;
    bool is_kept;
} kept_plant;

static kept_plant keep(const member *self, gc_root *root) {
    const gardener *own = &self->gardener;
    if (!own->hands[0] || gc_needs_frees()) return (kept_plant){0};
    gc_root_set(own->mutator, root, gardener_get(own, 0));
    return (kept_plant){*own->hands[0], true};
}

static void expect_kept(const member *self, const gc_root *root, const kept_plant *kept) {
    garden_expect(&self->gardener, gc_root_get(self->gardener.mutator, root),
                  kept->is_kept ? &kept->model : NULL);
}

/* What a root outside the hands keeps is not in the garden's count of bytes, so these do not go on long. */
static void tend_for_a_while(member *self) {
    for (size_t i = draw(self, OPERATIONS_UNDER_A_ROOT); i > 0 && self->operations_left; i--) {
        garden_tend(&self->gardener);
        self->operations_left--;
    }
}

static void use_globals_and_range(member *self) {
    gc_mutator *mutator = self->gardener.mutator;
    gc_globals globals;
    gc_range range;
    gc_root roots[2];
    gc_globals_add(mutator, &globals, &roots[0], 1);
    gc_range_add(mutator, &range, &roots[1], 1);
    gc_range_resize(mutator, &range, 1);
    gc_root *root = &roots[draw(self, 2)];
    const kept_plant kept = keep(self, root);
    tend_for_a_while(self);
    expect_kept(self, root, &kept);
    gc_globals_remove(mutator, &globals);
    gc_range_remove(mutator, &range);
}

static void block(member *self) {
    gc_mutator_leave(self->gardener.mutator);
    if (draw(self, 8) == 0)
        usleep(50);
    else
        sched_yield();
    gc_mutator_enter(self->gardener.mutator);
}

static void lend_pinned_data(member *self) {
    gardener *own = &self->gardener;
    gc_pin pin;
    const gc_value buffer =
        gc_new_pinnable(own->mutator, &own->roots[SCRATCH_ROOT], gc_blob(sizeof(uint64_t)));
    EXPECT(!gc_is_null(buffer) && gc_pin_add(own->mutator, &pin, buffer));
    uint64_t *word = gc_data(own->mutator, buffer, 0);
    const uint64_t written = *word = own->random_state;
    gardener_set(own, SCRATCH_ROOT, gc_null());
    tend_for_a_while(self);
    block(self);
    EXPECT_NUMBERS(*(uint64_t *)gc_data(own->mutator, buffer, 0), ==, written);
    gc_pin_remove(own->mutator, &pin);
    gc_free(own->mutator, buffer);
}

static void read_figures(member *self) {
    const uint64_t collections = gc_heap_work(self->crowd->heap).collections;
    EXPECT_NUMBERS(collections, >=, self->collections_seen);
    self->collections_seen = collections;
}

static void collect_somehow(member *self) {
    const size_t kind = draw(self, 8);
    if (kind == 0)
        member_collect(self);
    else if (kind == 1 && !suite_abilities().needs_frees)
        EXPECT_NUMBERS(gc_heap_census(self->crowd->heap).objects, <, UINT32_MAX);
    else
        gc_collect_step(self->gardener.mutator);
}

static void operate(member *self, uint64_t operations);

/* NOLINTNEXTLINE(misc-no-recursion) */
static void descend(member *self, size_t frames) {
    gc_frame frame;
    gc_root root;
    gc_frame_push(self->gardener.mutator, &frame, &root, 1);
    if (frames)
        descend(self, frames - 1);
    else
        operate(self, 20 * self->crowd->plan.plants);
    gc_frame_pop(self->gardener.mutator, &frame);
}

static void do_something_rare(member *self) {
    const size_t kind = draw(self, 64);
    if (kind < 16) {
        put_garden_down(self);
        pick_garden_up(self);
    } else if (kind < 32) {
        use_globals_and_range(self);
    } else if (kind < 40) {
        block(self);
    } else if (kind < 44) {
        lend_pinned_data(self);
    } else if (kind < 63) {
        /* A collection costs as much as the gardens are large. */
        if (!self->crowd->plan.never_collects && draw(self, self->crowd->plan.plants) < 128)
            collect_somehow(self);
    } else if (!self->is_deep) {
        self->is_deep = true;
        descend(self, DEEP_FRAMES);
        self->is_deep = false;
    }
}

static void operate(member *self, uint64_t operations) {
    for (; operations && self->operations_left; operations--) {
        self->operations_left--;
        const size_t kind = draw(self, 1024);
        if (kind >= 32)
            garden_tend(&self->gardener);
        else if (kind >= 16)
            member_count_up(self, draw(self, COUNTERS));
        else if (kind >= 10)
            member_renew_key(self, draw(self, KEYS));
        else if (kind >= 8)
            member_finalize(self);
        else if (kind >= 2)
            gc_poll(self->gardener.mutator);
        else if (kind == 1)
            read_figures(self);
        else
            do_something_rare(self);
        /* Those that follow no value of their own. */
        if (kind < 10)
            garden_expect(&self->gardener, gardener_get(&self->gardener, 0), self->gardener.hands[0]);
    }
}

static void with_mutator(member *self, void (*work)(member *)) {
    gardener *own = &self->gardener;
    own->mutator = gc_mutator_attach(self->crowd->heap);
    EXPECT(own->mutator && gc_mutator_number(own->mutator) < CROWD_MAX_THREADS);
    gc_frame frame;
    gc_root roots[GARDENER_ROOTS];
    gc_frame_push(own->mutator, &frame, roots, GARDENER_ROOTS);
    own->roots = roots;
    work(self);
    own->roots = NULL;
    gc_frame_pop(own->mutator, &frame);
    gc_mutator_detach(own->mutator);
}

static void work_one_shift(member *self) {
    pick_garden_up(self);
    operate(self, draw(self, 100 * self->crowd->plan.plants));
    put_garden_down(self);
}

static void *work(void *argument) {
    member *self = argument;
    while (self->operations_left) with_mutator(self, work_one_shift);
    return NULL;
}

static void lay_out(member *self) {
    crowd *all = self->crowd;
    gardener *own = &self->gardener;
    gc_globals_add(own->mutator, &all->globals, &all->board, 1);
    gc_root_set(own->mutator, &all->board, gardener_new(own, SCRATCH_ROOT, gc_array(BOARD_SLOTS)));
    for (size_t number = 0; number < all->plot_count; number++) {
        garden_open(own, &all->plots[number].garden, number, all->plan.plants, PLOT_SLOTS);
        gc_store(own->mutator, gardener_get(own, SHELF_ROOT), own->garden->shelf_slots + PLOT_NUMBER,
                 gc_from_int((intptr_t)number));
        put_garden_down(self);
    }
}

static void clear_away(member *self) {
    for (size_t left = self->crowd->plot_count; left > 0; left--) {
        pick_garden_up(self);
        for (size_t key = 0; key < (size_t)2 * KEYS; key++) member_drop_key(self, key / 2);
        garden_close(&self->gardener);
    }
    member_settle_accounts(self);
    gc_globals_remove(self->gardener.mutator, &self->crowd->globals);
}

uint64_t crowd_run(gc_heap *heap, crowd_plan plan) {
    plan.threads = threads_allowed(plan);
    EXPECT(plan.threads > 0 && plan.threads <= CROWD_MAX_THREADS);
    crowd *all = &the_crowd;
    *all = (crowd){.heap = heap, .plan = plan, .plot_count = plan.threads + 2};
    uint64_t operations = 0;
    for (size_t i = 0; i < plan.threads; i++) {
        all->members[i] = (member){
            .gardener.random_state = (uint64_t)suite_random(INT32_MAX) << 32 | suite_random(INT32_MAX),
            .crowd = all,
            .operations_left = (plan.operations + i) / plan.threads,
        };
        operations += all->members[i].operations_left;
    }
    with_mutator(all->members, lay_out);
    for (member *each = all->members; each < all->members + plan.threads; each++)
        EXPECT(pthread_create(&each->thread, NULL, work, each) == 0);
    for (member *each = all->members; each < all->members + plan.threads; each++)
        EXPECT(pthread_join(each->thread, NULL) == 0);
    with_mutator(all->members, clear_away);
    return operations;
}
