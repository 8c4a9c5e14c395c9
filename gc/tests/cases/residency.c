/* What a heap asks of the system while a program shifts between small and large objects. It runs on the
 * inlined fast paths, since the model and the checked build have memory of their own. */
#include "../support/process_size.h"

#include <gclab/gc.h>
#include <sys/prctl.h>
#include <sys/resource.h>

enum { HEAP_BYTES = 32 * MIB, LIVE_BYTES = 10 * MIB, SMALL_BYTES = 1000, LARGE_BYTES = 100 * KIB };
enum { LIST, KEPT, NEWEST, ROOTS };

typedef struct program {
    gc_heap *heap;
    gc_mutator *mutator;
    gc_frame frame;
    gc_root roots[ROOTS];
} program;

static void begin(program *self, gc_options options) {
    options.heap_bytes = HEAP_BYTES;
    options.settings = suite_this_variant()->settings;
    self->heap = gc_heap_create(&options, NULL);
    EXPECT(self->heap);
    self->mutator = gc_mutator_attach(self->heap);
    gc_frame_push(self->mutator, &self->frame, self->roots, ROOTS);
}

/* Puts an object in front of a list, with every word of its data its size. False if there is no room. */
static bool push(program *self, size_t root, size_t bytes) {
    gc_mutator *mutator = self->mutator;
    const gc_value made = gc_new(mutator, &self->roots[NEWEST], gc_mixed(1, bytes));
    if (gc_is_null(made)) return false;
    gc_init(mutator, made, 0, gc_root_get(mutator, &self->roots[root]));
    gc_root_set(mutator, &self->roots[root], made);
    size_t *words = gc_data(mutator, made, 1);
    for (size_t i = 0; i < bytes / sizeof *words; i++) {
        EXPECT(words[i] == 0);
        words[i] = bytes;
    }
    gc_root_set(mutator, &self->roots[NEWEST], gc_null());
    return true;
}

static void check_and_drop(program *self, size_t root, size_t bytes) {
    gc_mutator *mutator = self->mutator;
    for (gc_value head; !gc_is_null(head = gc_root_get(mutator, &self->roots[root]));) {
        const size_t *words = gc_data(mutator, head, 1);
        for (size_t i = 0; i < bytes / sizeof *words; i++) EXPECT(words[i] == bytes);
        gc_root_set(mutator, &self->roots[NEWEST], head);
        gc_root_set(mutator, &self->roots[root], gc_load(mutator, head, 0));
        gc_store(mutator, head, 0, gc_null());
        gc_root_set(mutator, &self->roots[NEWEST], gc_null());
        gc_free(mutator, head);
    }
}

/* A few small objects outlast each large phase, so that the idle pages between them come in short runs. */
static void shift_between_sizes(program *self) {
    enum { ROUNDS = 2, FILLS = 3, KEPT_SHARE = 200 };
    for (int round = 0; round < ROUNDS; round++) {
        for (int fill = 0; fill < FILLS; fill++) {
            for (size_t i = 0; i < LIVE_BYTES / SMALL_BYTES; i++)
                EXPECT(push(self, suite_random(KEPT_SHARE) ? LIST : KEPT, SMALL_BYTES));
            check_and_drop(self, LIST, SMALL_BYTES);
        }
        for (int fill = 0; fill < FILLS; fill++) {
            for (size_t i = 0; i < LIVE_BYTES / LARGE_BYTES; i++) EXPECT(push(self, LIST, LARGE_BYTES));
            check_and_drop(self, LIST, LARGE_BYTES);
        }
        check_and_drop(self, KEPT, SMALL_BYTES);
    }
}

/* A sanitizer and an emulator have pages of their own. */
static bool sees_only_the_heap(void) {
    return !SUITE_IS_SLOWED && !suite_abilities().outside_budget;
}

typedef struct moves {
    size_t begun, ended;
} moves;

static void move_begins(void *context) {
    moves *seen = context;
    EXPECT_NUMBERS(seen->begun++, ==, seen->ended);
}

static void move_ends(void *context) {
    ((moves *)context)->ended++;
}

SUITE_CASE(kept_pages_serve_every_space_without_a_fault, EVERY_CHOICE) {
    enum { SPARE_BYTES = 4 * MIB, MOST_FAULTS = 200 };
    suite_only_if(!suite_abilities().outside_budget);
    const bool is_manual = suite_abilities().needs_frees;
    prctl(PR_SET_THP_DISABLE, 1, 0, 0, 0);
    const size_t resident_before = process_bytes(RESIDENT);
    program self;
    moves seen = {0};
    begin(&self, (gc_options){.keep_pages = true,
                              .spare_bytes = is_manual ? 0 : SPARE_BYTES,
                              .move_listener = {&seen, move_begins, move_ends}});
    const size_t faults_before = page_faults();
    shift_between_sizes(&self);
    EXPECT_NUMBERS(seen.begun, ==, seen.ended);
    EXPECT((seen.begun == 0) == (is_manual || suite_abilities().single_heap));
    if (!sees_only_the_heap()) return;
    EXPECT_NUMBERS(page_faults() - faults_before, <=, MOST_FAULTS);
    /* Each region is touched to the end of a huge page. */
    if (!is_manual)
        EXPECT_NUMBERS(process_bytes(RESIDENT) - resident_before, <=, HEAP_BYTES + SPARE_BYTES + 6 * MIB);
}

SUITE_CASE(by_default_the_resident_size_stays_within_4_mib_of_the_budget, DEFAULT_SETTINGS) {
    enum { CODE_BYTES = 2 * MIB };
    suite_only_if(sees_only_the_heap() && !suite_abilities().needs_frees);
    const size_t resident_before = process_bytes(RESIDENT);
    program self;
    begin(&self, (gc_options){0});
    shift_between_sizes(&self);
    EXPECT_NUMBERS(process_bytes(RESIDENT) - resident_before, <=, HEAP_BYTES + 4 * MIB + CODE_BYTES);
}

SUITE_CASE(a_heap_starts_and_runs_out_within_a_limit_on_address_space, DEFAULT_SETTINGS) {
    suite_only_if(!SUITE_IS_SLOWED);
    const size_t most_bytes =
        process_bytes(MAPPED) + 4 * HEAP_BYTES + 128 * MIB * (size_t)suite_abilities().needs_frees + 16 * MIB;
    EXPECT(setrlimit(RLIMIT_AS, &(struct rlimit){most_bytes, most_bytes}) == 0);
    program self;
    begin(&self, (gc_options){.keep_pages = true});
    size_t bytes = 0;
    while (push(&self, LIST, LARGE_BYTES)) bytes += LARGE_BYTES;
    EXPECT_NUMBERS(bytes, >=, HEAP_BYTES / 2);
    check_and_drop(&self, LIST, LARGE_BYTES);
}
