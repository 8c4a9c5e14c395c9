/* Producers make batches of messages and post them in mailboxes on the heap. Consumers file each message in a
 * table that they share, in place of another, which dies. So an object is made on one thread and read and
 * freed on another. Every message is read once on arrival and once when it leaves the table, and the checksum
 * is the plain sum of that, which no schedule changes. */
#include "workloads/synthetic/crew.h"

#include <semaphore.h>
#include <stdatomic.h>

enum { LIVE, TURNOVER, BYTES, THREADS };

static const gc_setting SETTINGS[] = {
    [LIVE] = LIVE_SETTING,
    [TURNOVER] = TURNOVER_SETTING,
    [BYTES] = {"bytes", GC_SETTING_SIZE, "64", .minimum = 8, .maximum = 0x1p20,
               .meaning = "size of a message's body"},
    [THREADS] = THREADS_SETTING("2"),
    {0},
};

enum { TABLE, MAILBOXES, GLOBALS };
enum { BATCH, HELD, ROOTS };
/* The words of a message. */
enum { NEXT, BODY, NUMBER };
/* A longer batch wakes a thread less often, and keeps more on its way. */
enum { LONGEST_BATCH = 256, SLOTS_PER_MESSAGE_OF_BATCH = 1024, MAILBOXES_IN_ALL = 16, LEAST_MAILBOXES = 2 };

typedef struct plan {
    uint64_t slots, batch_length, batches, first_stamp;
    size_t bytes;
    unsigned producers, consumers; /* a lone thread is both, by turns */
    unsigned mailboxes;            /* of each consumer */
} plan;

/* How many of a consumer's mailboxes are empty, and how many are full. Each in a cache line of its own. */
typedef struct counter {
    _Alignas(64) sem_t room;
    _Alignas(64) sem_t mail;
} counter;

typedef struct office {
    plan size;
    gc_root globals[GLOBALS];
    atomic_bool closed; /* memory has run out */
    counter counters[CREW_MOST_THREADS / 2];
} office;

typedef struct clerk {
    workload_run *run;
    gc_root *roots;
    office *shared;
    unsigned next_mailbox;
} clerk;

GC_INLINE gc_layout message_layout(void) {
    return gc_mixed(NUMBER, sizeof(uint64_t));
}

static uint64_t message_bytes(size_t bytes, size_t (*measure)(gc_layout)) {
    return measure(message_layout()) + measure(gc_blob(bytes));
}

static plan plan_for(const workload_input *input) {
    const uint64_t live = setting_whole(input, LIVE);
    const unsigned threads = (unsigned)setting_whole(input, THREADS);
    plan size = {.first_stamp = stamp_first(input->seed),
                 .bytes = setting_whole(input, BYTES),
                 .producers = (threads + 1) / 2,
                 .consumers = threads == 1 ? 1 : threads / 2};
    size.slots = divide_up(live, message_bytes(size.bytes, gc_layout_standard_bytes) + GC_WORD_BYTES);
    size.batch_length = divide_up(size.slots, SLOTS_PER_MESSAGE_OF_BATCH);
    if (size.batch_length > LONGEST_BATCH) size.batch_length = LONGEST_BATCH;
    size.batches = divide_up(live * setting_whole(input, TURNOVER),
                             size.batch_length * message_bytes(size.bytes, gc_layout_bytes));
    const uint64_t to_fill = divide_up(size.slots, size.batch_length);
    if (size.batches <= to_fill) size.batches = to_fill + 1;
    size.mailboxes = MAILBOXES_IN_ALL / size.consumers;
    if (size.mailboxes < LEAST_MAILBOXES) size.mailboxes = LEAST_MAILBOXES;
    return size;
}

static gc_value global(const clerk *self, size_t which) {
    return gc_root_get(self->run->mutator, &self->shared->globals[which]);
}

/* False if the office has closed. */
static bool take_one(clerk *self, sem_t *count) {
    if (sem_trywait(count) != 0) {
        gc_mutator_leave(self->run->mutator);
        while (sem_wait(count) != 0) continue;
        gc_mutator_enter(self->run->mutator);
    }
    return !self->shared->closed;
}

/* Wakes everyone who waits, or is about to. */
static void close_office(office *shared) {
    shared->closed = true;
    for (counter *each = shared->counters; each < shared->counters + shared->size.consumers; each++) {
        sem_post(&each->mail);
        for (unsigned i = 0; i < shared->size.producers; i++) sem_post(&each->room);
    }
}

static size_t next_mailbox_of(clerk *self, unsigned consumer) {
    const unsigned mailboxes = self->shared->size.mailboxes;
    return (size_t)consumer * mailboxes + self->next_mailbox++ % mailboxes;
}

static bool add_message(clerk *self, uint64_t number) {
    const plan *size = &self->shared->size;
    gc_mutator *mutator = self->run->mutator;
    gc_root *held = &self->roots[HELD], *batch = &self->roots[BATCH];
    const gc_value body = workload_new(self->run, held, gc_blob(size->bytes));
    if (gc_is_null(body)) return false;
    stamp_write(gc_data(mutator, body, 0), size->bytes, size->first_stamp + number);
    gc_frame frame;
    gc_root rest;
    gc_frame_push(mutator, &frame, &rest, 1);
    gc_root_set(mutator, &rest, gc_root_get(mutator, batch));
    const gc_value message = workload_new(self->run, batch, message_layout());
    if (!gc_is_null(message)) {
        gc_init(mutator, message, NEXT, gc_root_get(mutator, &rest));
        gc_init(mutator, message, BODY, gc_root_get(mutator, held));
        *data_word(mutator, message, NUMBER) = number;
    }
    gc_frame_pop(mutator, &frame);
    return !gc_is_null(message);
}

static bool produce(clerk *self, uint64_t batch) {
    const plan *size = &self->shared->size;
    gc_mutator *mutator = self->run->mutator;
    for (uint64_t i = 0; i < size->batch_length; i++) {
        if (add_message(self, batch * size->batch_length + i)) continue;
        close_office(self->shared);
        return false;
    }
    gc_root_set(mutator, &self->roots[HELD], gc_null());
    const unsigned consumer = (unsigned)(batch % size->consumers);
    if (!take_one(self, &self->shared->counters[consumer].room)) return false;
    while (!gc_compare_and_swap(mutator, global(self, MAILBOXES), next_mailbox_of(self, consumer), gc_null(),
                                gc_root_get(mutator, &self->roots[BATCH])))
        continue;
    gc_root_set(mutator, &self->roots[BATCH], gc_null());
    sem_post(&self->shared->counters[consumer].mail);
    return true;
}

static void read_message(clerk *self, gc_value message) {
    gc_mutator *mutator = self->run->mutator;
    const gc_value body = gc_load(mutator, message, BODY);
    self->run->checksum += stamp_read(gc_data(mutator, body, 0), self->shared->size.bytes);
}

/* The first messages fill the table in order, and the rest fall at random. */
static size_t slot_for(const plan *size, uint64_t number) {
    return number < size->slots ? number : random_scale(random_mix(size->first_stamp + number), size->slots);
}

/* Until the swap succeeds, another consumer may take the old message and free it, so it is not looked at. */
static void file_message(clerk *self, gc_value message) {
    gc_mutator *mutator = self->run->mutator;
    const size_t slot = slot_for(&self->shared->size, *data_word(mutator, message, NUMBER));
    const gc_value table = global(self, TABLE);
    gc_frame frame;
    gc_root counted;
    gc_frame_push(mutator, &frame, &counted, 1);
    gc_value old;
    do {
        old = gc_load_acquire(mutator, table, slot);
        if (!gc_needs_frees()) gc_root_set(mutator, &counted, old);
    } while (!gc_compare_and_swap(mutator, table, slot, old, message));
    if (!gc_is_null(old)) {
        read_message(self, old);
        gc_free(mutator, gc_load(mutator, old, BODY));
        gc_free(mutator, old);
    }
    gc_frame_pop(mutator, &frame);
}

static bool consume(clerk *self, unsigned consumer) {
    gc_mutator *mutator = self->run->mutator;
    gc_root *held = &self->roots[HELD], *batch = &self->roots[BATCH];
    if (!take_one(self, &self->shared->counters[consumer].mail)) return false;
    size_t mailbox = 0;
    while (gc_is_null(gc_root_get(mutator, batch))) {
        mailbox = next_mailbox_of(self, consumer);
        gc_root_set(mutator, batch, gc_load_acquire(mutator, global(self, MAILBOXES), mailbox));
    }
    gc_store_release(mutator, global(self, MAILBOXES), mailbox, gc_null());
    sem_post(&self->shared->counters[consumer].room);
    for (gc_value message; !gc_is_null(message = gc_root_get(mutator, batch)); gc_poll(mutator)) {
        gc_root_set(mutator, held, message);
        gc_root_set(mutator, batch, gc_load(mutator, message, NEXT));
        gc_store(mutator, message, NEXT, gc_null());
        read_message(self, message);
        file_message(self, message);
        gc_root_set(mutator, held, gc_null());
    }
    return true;
}

static bool pass_batches(clerk *self) {
    const plan *size = &self->shared->size;
    workload_run *run = self->run;
    const bool produces = run->thread < size->producers, consumes = !produces || run->threads == 1;
    const unsigned place = produces ? run->thread : run->thread - size->producers;
    request_batch requests = {run, LONGEST_BATCH};
    for (uint64_t batch = place; batch < size->batches;
         batch += produces ? size->producers : size->consumers) {
        if ((produces && !produce(self, batch)) || (consumes && !consume(self, place))) return false;
        request_batch_add(&requests, size->batch_length);
    }
    return true;
}

static void read_table(clerk *self) {
    workload_run *run = self->run;
    const crew_part part = crew_part_of(self->shared->size.slots, run->thread, run->threads);
    request_batch requests = {run, LONGEST_BATCH};
    for (uint64_t slot = part.first; slot < part.first + part.count; slot++) {
        read_message(self, gc_load(run->mutator, global(self, TABLE), slot));
        request_batch_add(&requests, 1);
        gc_poll(run->mutator);
    }
}

static bool open_office(workload_run *run, office *shared) {
    const plan *size = &shared->size;
    return !gc_is_null(workload_new(run, &shared->globals[TABLE], gc_array(size->slots))) &&
           !gc_is_null(workload_new(run, &shared->globals[MAILBOXES],
                                    gc_array((size_t)size->consumers * size->mailboxes)));
}

static bool work(workload_run *run, gc_root *roots) {
    clerk self = {run, roots, crew_shared(run)};
    if (run->thread == 0 && !open_office(run, self.shared)) return false;
    if (!crew_meet(run) || !pass_batches(&self) || !crew_meet(run)) return false;
    read_table(&self);
    return true;
}

static workload_outcome run_handoff(workload_run *run) {
    office shared = {.size = plan_for(run->input)};
    for (unsigned i = 0; i < shared.size.consumers; i++) {
        sem_init(&shared.counters[i].room, false, shared.size.mailboxes);
        sem_init(&shared.counters[i].mail, false, 0);
    }
    gc_globals globals;
    gc_globals_add(run->mutator, &globals, shared.globals, GLOBALS);
    const workload_outcome outcome =
        crew_run(run, (unsigned)setting_whole(run->input, THREADS), ROOTS, work, &shared);
    gc_globals_remove(run->mutator, &globals);
    for (unsigned i = 0; i < shared.size.consumers; i++) {
        sem_destroy(&shared.counters[i].room);
        sem_destroy(&shared.counters[i].mail);
    }
    return outcome;
}

static uint64_t expected_checksum(const workload_input *input) {
    const plan size = plan_for(input);
    uint64_t checksum = 0;
    for (uint64_t number = 0; number < size.batches * size.batch_length; number++)
        checksum += 2 * stamp_expected(size.first_stamp + number);
    return checksum;
}

/* With a batch in every thread's hands and, unless it is alone, in every mailbox. */
static uint64_t peak_live_bytes(const workload_input *input) {
    const plan size = plan_for(input);
    const uint64_t threads = setting_whole(input, THREADS),
                   mailboxes = (uint64_t)size.consumers * size.mailboxes;
    const uint64_t on_their_way = (threads == 1 ? 1 : threads + mailboxes) * size.batch_length;
    return gc_layout_standard_bytes(gc_array(size.slots)) + gc_layout_standard_bytes(gc_array(mailboxes)) +
           (size.slots + on_their_way) * message_bytes(size.bytes, gc_layout_standard_bytes);
}

static void shrink(const gc_settings *settings, unsigned divisor, char *text, size_t text_bytes) {
    shrink_settings(SETTINGS, (shrink_rules){{[LIVE] = SHRINK_DIVIDE}}, settings, divisor, text, text_bytes);
}

const workload workload_handoff = {
    .name = "handoff",
    .summary = "Producers hand messages to consumers on other threads, through shared tables",
    .version = 1,
    .gives_free_hints = true,
    .settings = SETTINGS,
    .tiny_settings = "live=6K,turnover=3,bytes=16",
    .peak_live_bytes = peak_live_bytes,
    .expected_checksum = expected_checksum,
    .shrink = shrink,
    .run = run_handoff,
};
