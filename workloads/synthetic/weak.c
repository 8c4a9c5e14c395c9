/* Properties of objects in a weak-keyed table, which finds them by identity hash. Keys are dropped at random,
 * some have finalizers, and their entries stay in the table long after. What is read from live keys makes the
 * checksum; what depends on collections is only checked. */
#include "workloads/synthetic/model.h"
#include "workloads/synthetic/synthetic.h"

#include <stdlib.h>

enum { LIVE, TURNOVER, BYTES };

static const gc_setting SETTINGS[] = {
    [LIVE] = LIVE_SETTING,
    [TURNOVER] = TURNOVER_SETTING,
    [BYTES] = {"bytes", GC_SETTING_SIZE, "128", .minimum = 8, .maximum = 0x1p20,
               .meaning = "size of a key's value"},
    {0},
};

/* KEYS holds the live keys. STALE holds the entries of the keys that were dropped last, as many again. */
enum { KEYS, BUCKETS, STALE, NEW_KEY, NEW_PART, NEW_ENTRY, FINALIZED, TOKEN, ROOTS };
/* The words of an entry, and of a key. */
enum { CHAIN, EPHEMERON, HASH };
enum { STAMP, STATE, KEY_WORDS };
enum { KEY_HELD, KEY_DROPPED, KEY_FINALIZED };
enum { KEYS_PER_FINALIZER = 4, READS_PER_STEP = 2, REQUEST_STEPS = 64 };

typedef struct weak_plan {
    uint32_t keys;
    uint64_t steps;
    size_t value_bytes;
} weak_plan;

typedef struct table {
    workload_run *run;
    gc_mutator *mutator;
    gc_root *roots;
    weak_plan plan;
    uint64_t next_stamp;
    uint64_t finalizers_due;
} table;

GC_INLINE gc_layout key_layout(void) {
    return gc_blob(KEY_WORDS * sizeof(uint64_t));
}

GC_INLINE gc_layout entry_layout(void) {
    return gc_mixed(HASH, sizeof(uint64_t));
}

static uint64_t weak_object_bytes(void) {
    return gc_layout_standard_bytes(gc_blob(GC_WEAK_BYTES));
}

static uint64_t bytes_per_entry(void) {
    return gc_layout_standard_bytes(entry_layout()) + weak_object_bytes();
}

static uint64_t bytes_per_step(size_t value_bytes) {
    return gc_layout_standard_bytes(key_layout()) + gc_layout_standard_bytes(gc_blob(value_bytes)) +
           bytes_per_entry();
}

/* With a stale entry and a slot in each of the three arrays. */
static uint64_t bytes_per_key(size_t value_bytes) {
    return bytes_per_step(value_bytes) + bytes_per_entry() + 3 * GC_WORD_BYTES +
           weak_object_bytes() / KEYS_PER_FINALIZER;
}

static weak_plan plan_for(const workload_input *input) {
    const uint64_t value_bytes = setting_whole(input, BYTES), live = setting_whole(input, LIVE);
    const uint64_t keys =
        divide_up(live, bytes_per_key(value_bytes) * KEYS_PER_FINALIZER) * KEYS_PER_FINALIZER;
    const uint64_t turned_over = keys * bytes_per_key(value_bytes) * setting_whole(input, TURNOVER);
    return (weak_plan){(uint32_t)keys, divide_up(turned_over, bytes_per_step(value_bytes)), value_bytes};
}

GC_INLINE bool has_finalizer(size_t place) {
    return place % KEYS_PER_FINALIZER == 0;
}

GC_INLINE gc_value token_for(uint64_t stamp) {
    return gc_from_immediate(0, stamp & UINT32_MAX);
}

GC_INLINE gc_value held(const table *self, size_t root) {
    return gc_root_get(self->mutator, &self->roots[root]);
}

GC_INLINE size_t bucket_of(const table *self, uint64_t hash) {
    return hash * self->plan.keys >> 32;
}

__attribute__((cold)) static bool wrong(const table *self, const char *what) {
    gc_error_set(&self->run->fault, GC_ERROR_SYSTEM, "%s", what);
    return false;
}

GC_INLINE uint64_t read_value(const table *self, gc_value ephemeron) {
    return stamp_read(gc_data(self->mutator, gc_weak_value(self->mutator, ephemeron), 0),
                      self->plan.value_bytes);
}

/* Adds the value of the key at `place` to the checksum. Returns its entry, or null if that is lost. */
GC_INLINE gc_value look_up(const table *self, size_t place) {
    gc_mutator *mutator = self->mutator;
    const gc_value key = gc_load(mutator, held(self, KEYS), place);
    const uint32_t hash = gc_hash(mutator, key);
    for (gc_value entry = gc_load(mutator, held(self, BUCKETS), bucket_of(self, hash)); !gc_is_null(entry);
         entry = gc_load(mutator, entry, CHAIN)) {
        if (*data_word(mutator, entry, HASH) != hash) continue;
        const gc_value ephemeron = gc_load(mutator, entry, EPHEMERON);
        if (!gc_same(mutator, gc_weak_key(mutator, ephemeron), key)) continue;
        self->run->checksum = checksum_add(self->run->checksum, read_value(self, ephemeron));
        return entry;
    }
    wrong(self, "a live key was cleared, or its hash changed");
    return gc_null();
}

static bool add_key(table *self, size_t place) {
    gc_mutator *mutator = self->mutator;
    gc_root *roots = self->roots;
    const uint64_t stamp = self->next_stamp++;
    const gc_value key = workload_new(self->run, &roots[NEW_KEY], key_layout());
    if (gc_is_null(key)) return false;
    *data_word(mutator, key, STAMP) = stamp;
    *data_word(mutator, key, STATE) = KEY_HELD;
    gc_store(mutator, held(self, KEYS), place, key);
    if (has_finalizer(place) && !gc_finalizer_add(mutator, held(self, NEW_KEY), token_for(stamp)))
        return false;

    const gc_value value = workload_new(self->run, &roots[NEW_PART], gc_blob(self->plan.value_bytes));
    if (gc_is_null(value)) return false;
    stamp_write(gc_data(mutator, value, 0), self->plan.value_bytes, stamp);
    if (gc_is_null(workload_new_ephemeron(self->run, &roots[NEW_PART], held(self, NEW_KEY), value)))
        return false;

    const gc_value entry = workload_new(self->run, &roots[NEW_ENTRY], entry_layout());
    if (gc_is_null(entry)) return false;
    const uint32_t hash = gc_hash(mutator, held(self, NEW_KEY));
    *data_word(mutator, entry, HASH) = hash;
    gc_init(mutator, entry, EPHEMERON, held(self, NEW_PART));
    gc_init(mutator, entry, CHAIN, gc_load(mutator, held(self, BUCKETS), bucket_of(self, hash)));
    gc_store(mutator, held(self, BUCKETS), bucket_of(self, hash), entry);
    return true;
}

/* At a fixed step, cleared or not, so that the work and the live size are the same in any heap. */
static bool remove_stale(const table *self, gc_value entry) {
    gc_mutator *mutator = self->mutator;
    const gc_value ephemeron = gc_load(mutator, entry, EPHEMERON), key = gc_weak_key(mutator, ephemeron);
    if (gc_is_null(key) != gc_is_null(gc_weak_value(mutator, ephemeron)))
        return wrong(self, "an ephemeron's key and value were not cleared together");
    if (!gc_is_null(key) && (*data_word(mutator, key, STATE) != KEY_DROPPED ||
                             read_value(self, ephemeron) != stamp_expected(*data_word(mutator, key, STAMP))))
        return wrong(self, "an ephemeron outlasted its key or its value");

    gc_value owner = held(self, BUCKETS);
    size_t slot = bucket_of(self, *data_word(mutator, entry, HASH));
    for (; !gc_same(mutator, gc_load(mutator, owner, slot), entry); slot = CHAIN)
        owner = gc_load(mutator, owner, slot);
    gc_store(mutator, owner, slot, gc_load(mutator, entry, CHAIN));
    return true;
}

static bool replace_key(table *self, size_t place, size_t stale_place) {
    gc_mutator *mutator = self->mutator;
    const gc_value oldest = gc_load(mutator, held(self, STALE), stale_place);
    if (!gc_is_null(oldest) && !remove_stale(self, oldest)) return false;
    const gc_value entry = look_up(self, place);
    if (gc_is_null(entry)) return false;
    *data_word(mutator, gc_load(mutator, held(self, KEYS), place), STATE) = KEY_DROPPED;
    self->finalizers_due += has_finalizer(place);
    gc_store(mutator, held(self, STALE), stale_place, entry);
    return add_key(self, place);
}

static bool run_finalizers(table *self) {
    gc_mutator *mutator = self->mutator;
    while (gc_finalizer_next(mutator, &self->roots[FINALIZED], &self->roots[TOKEN])) {
        const gc_value key = held(self, FINALIZED);
        if (*data_word(mutator, key, STATE) != KEY_DROPPED)
            return wrong(self, "a key was finalized while it was held, or twice");
        if (held(self, TOKEN).bits != token_for(*data_word(mutator, key, STAMP)).bits)
            return wrong(self, "a finalizer came with another's token");
        *data_word(mutator, key, STATE) = KEY_FINALIZED;
        self->finalizers_due--;
        gc_root_set(mutator, &self->roots[FINALIZED], gc_null());
    }
    return true;
}

static bool check_last_finalizers(table *self) {
    self->run->request_done(self->run);
    workload_region_ends(self->run);
    gc_collect(self->mutator);
    return run_finalizers(self) &&
           (self->finalizers_due == 0 || gc_this_collector()->abilities.conservative ||
            wrong(self, "a dropped key was never finalized"));
}

static bool work(workload_run *run, gc_root *roots) {
    table self = {run, run->mutator, roots, plan_for(run->input), stamp_first(run->input->seed)};
    const uint32_t keys = self.plan.keys;
    for (size_t array = KEYS; array <= STALE; array++)
        if (gc_is_null(workload_new(run, &roots[array], gc_array(keys)))) return false;

    request_batch requests = {run, REQUEST_STEPS};
    for (size_t place = 0; place < keys; place++) {
        if (!add_key(&self, place)) return false;
        request_batch_add(&requests, 1);
    }
    random_state random = random_seeded(run->input->seed);
    for (uint64_t step = 0, stale_place = 0; step < self.plan.steps; step++) {
        if (!replace_key(&self, random_below(&random, keys), stale_place)) return false;
        if (++stale_place == keys) stale_place = 0;
        for (int read = 0; read < READS_PER_STEP; read++)
            if (gc_is_null(look_up(&self, random_below(&random, keys)))) return false;
        if (!run_finalizers(&self)) return false;
        request_batch_add(&requests, 1);
    }
    return !run->check || check_last_finalizers(&self);
}

static workload_outcome run_weak(workload_run *run) {
    const workload_outcome outcome = synthetic_run(run, ROOTS, work);
    return run->fault.message[0] ? WORKLOAD_WRONG_RESULT : outcome;
}

static uint64_t expected_checksum(const workload_input *input) {
    const weak_plan plan = plan_for(input);
    uint64_t *stamps = model_array(plan.keys, sizeof *stamps);
    uint64_t next_stamp = stamp_first(input->seed), checksum = 0;
    for (size_t place = 0; place < plan.keys; place++) stamps[place] = next_stamp++;
    random_state random = random_seeded(input->seed);
    for (uint64_t step = 0; step < plan.steps; step++)
        for (int read = 0; read <= READS_PER_STEP; read++) {
            uint64_t *stamp = &stamps[random_below(&random, plan.keys)];
            checksum = checksum_add(checksum, stamp_expected(*stamp));
            if (read == 0) *stamp = next_stamp++;
        }
    free(stamps);
    return checksum;
}

static uint64_t peak_live_bytes(const workload_input *input) {
    const weak_plan plan = plan_for(input);
    return plan.keys * bytes_per_key(plan.value_bytes) + 3 * GC_WORD_BYTES;
}

static void shrink(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes) {
    const shrink_rules rules = {{[LIVE] = SHRINK_DIVIDE}};
    shrink_settings(SETTINGS, rules, settings, divisor, text, text_bytes);
}

const workload workload_weak = {
    .name = "weak",
    .summary = "A weak-keyed table: ephemerons, finalizers and identity hashes",
    .version = 1,
    .needs_weak_objects = true,
    .settings = SETTINGS,
    .tiny_settings = "live=12K,turnover=2",
    .peak_live_bytes = peak_live_bytes,
    .expected_checksum = expected_checksum,
    .shrink = shrink,
    .run = run_weak,
};
