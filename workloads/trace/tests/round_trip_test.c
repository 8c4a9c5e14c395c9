/* Seeded random traces through the writer and the reader, whole and damaged. */
#include "workloads/containers/array.h"
#include "workloads/random.h"
#include "workloads/trace/formats/binary.h"
#include "workloads/trace/reader.h"
#include "workloads/trace/tests/transcribe.h"

#include <inttypes.h>
#include <setjmp.h>
#include <stdarg.h>
#include <string.h>
#include <zstd.h>

#include <cmocka.h>

typedef ARRAY(trace_event) event_list;
typedef ARRAY(char) byte_list;

typedef struct model_object {
    trace_object number;
    uint64_t slots, roots;
} model_object;

/* Small numbers and large ones are about as likely. */
static uint64_t any_magnitude(random_state *random, unsigned bits) {
    return random_below(random, UINT64_C(1) << random_below(random, bits + 1));
}

static event_list random_trace(uint64_t seed, size_t length) {
    random_state random = random_seeded(seed);
    event_list events = {0};
    ARRAY(model_object) live = {0};
    trace_object newest = 0;
    uint32_t thread = 0;
    while (events.count < length) {
        if (random_below(&random, 20) == 0) thread = (uint32_t)any_magnitude(&random, 32);
        const uint64_t choice = live.count ? random_below(&random, 10) : 0;
        model_object *object =
            live.count ? &live.items[live.count - 1 - any_magnitude(&random, 20) % live.count] : NULL;
        trace_event event = {.thread = thread, .object = object ? object->number : TRACE_NULL};
        if (choice < 3) {
            event.kind = TRACE_ALLOCATE;
            event.object = ++newest;
            event.size = any_magnitude(&random, 44);
            event.slots = choice ? event.size / TRACE_WORD_BYTES : any_magnitude(&random, 41);
            assert_true(array_push(&live, (model_object){newest, event.slots, 1}));
        } else if (choice < 7 && object->slots > 0) {
            event.kind = TRACE_STORE;
            event.slot = any_magnitude(&random, 41) % object->slots;
            event.target = choice == 3 ? TRACE_NULL : live.items[random_below(&random, live.count)].number;
        } else if (choice == 7) {
            event.kind = TRACE_FREE;
            *object = array_pop(&live);
        } else {
            event.kind = choice == 8 && object->roots > 0 ? TRACE_ROOT_DROP : TRACE_ROOT_ADD;
            object->roots = event.kind == TRACE_ROOT_ADD ? object->roots + 1 : object->roots - 1;
        }
        assert_true(array_push(&events, event));
    }
    array_free(&live);
    return events;
}

/* With a checkpoint after every `interval` events, unless that is 0. */
static FILE *write_trace(const event_list *events, trace_form form, size_t interval, bool finish) {
    static const trace_origin origin = {
        .traits = TRACE_SCANNED_STORES, .program_cpu_ns = 12345, .warning_count = 1, .warnings = {"Beware."}};
    FILE *file = tmpfile();
    trace_writer *writer = trace_writer_open(file, "out", form, NULL);
    for (size_t i = 0; i < events->count; i++) {
        assert_true(trace_writer_put(writer, &events->items[i], NULL));
        if (interval && (i + 1) % interval == 0) assert_true(trace_writer_checkpoint(writer, NULL));
    }
    if (finish) assert_true(trace_writer_finish(writer, &origin, NULL));
    trace_writer_close(writer);
    rewind(file);
    return file;
}

static byte_list contents(FILE *file) {
    byte_list bytes = {0};
    for (int byte; (byte = fgetc(file)) != EOF;) assert_true(array_push(&bytes, (char)byte));
    fclose(file);
    return bytes;
}

static bool same_event(const trace_event *a, const trace_event *b) {
    return a->kind == b->kind && a->thread == b->thread && a->object == b->object && a->target == b->target &&
           a->size == b->size && a->slots == b->slots && a->slot == b->slot;
}

static uint64_t expect_events(FILE *file, const event_list *events, uint64_t seed) {
    gc_error error = {0};
    trace_reader *reader = trace_reader_adopt(file, "in", &error);
    assert_non_null(reader);
    trace_event event;
    for (size_t i = 0; i < events->count; i++)
        if (trace_reader_next(reader, &event, &error) != TRACE_STEP_EVENT ||
            !same_event(&event, &events->items[i]))
            fail_msg("seed %" PRIu64 ": event %zu differs. %s", seed, i + 1, error.message);
    assert_int_equal(trace_reader_next(reader, &event, &error), TRACE_STEP_END);
    assert_null(trace_reader_warning(reader));
    const trace_totals totals = *trace_reader_totals(reader);
    assert_int_equal(totals.traits & TRACE_DECLARED_TRAITS, TRACE_SCANNED_STORES);
    assert_int_equal(trace_reader_origin(reader)->program_cpu_ns, 12345);
    assert_string_equal(trace_reader_origin(reader)->warnings[0], "Beware.");
    trace_reader_close(reader);
    return totals.digest;
}

static void every_form_gives_the_events_back(void **state) {
    (void)state;
    const size_t lengths[] = {0, 1, BINARY_BLOCK_EVENTS, 2 * BINARY_BLOCK_EVENTS + 1};
    uint64_t last_digest = 1;
    for (uint64_t seed = 0; seed < 40; seed++) {
        event_list events = random_trace(seed, seed < 4 ? lengths[seed] : seed * seed);
        const uint64_t digest = expect_events(write_trace(&events, TRACE_FORM_TEXT, 0, true), &events, seed);
        const trace_form form = seed == 39 ? TRACE_FORM_BINARY_SMALLEST : TRACE_FORM_BINARY;
        assert_int_equal(expect_events(write_trace(&events, form, seed % 2 * 100, true), &events, seed),
                         digest);
        assert_int_not_equal(digest, last_digest);
        last_digest = digest;
        array_free(&events);
    }
}

/* Long enough that objects grow old in the ledger. */
static void batches_give_live_objects_cells_of_their_own(void **state) {
    (void)state;
    event_list events = random_trace(5, 200000);
    trace_reader *reader = trace_reader_adopt(write_trace(&events, TRACE_FORM_BINARY, 0, true), "in", NULL);
    const trace_object limit = 1000;
    trace_reader_limit(reader, limit);
    ARRAY(trace_object) owners = {0};
    assert_true(array_resize(&owners, events.count));
    size_t seen = 0, live = 0, peak = 0;
    for (trace_batch batch; trace_reader_take(reader, &batch, NULL) == TRACE_STEP_EVENT;) {
        for (const trace_event *event = batch.events; event < batch.events + batch.count; event++) {
            assert_true(same_event(event, &events.items[seen++]));
            if (event->kind == TRACE_ALLOCATE) {
                if (++live > peak) peak = live;
                assert_in_range(event->object_cell, 1, peak);
                assert_int_equal(owners.items[event->object_cell], TRACE_NULL);
                owners.items[event->object_cell] = event->object;
                if (event->object == limit + 1) assert_int_equal(trace_reader_totals(reader)->events, seen);
            }
            assert_int_equal(owners.items[event->object_cell], event->object);
            assert_int_equal(owners.items[event->target_cell], event->target);
            if (event->kind == TRACE_FREE) {
                owners.items[event->object_cell] = TRACE_NULL;
                live--;
            }
        }
    }
    assert_int_equal(seen, events.count);
    trace_reader_close(reader);
    array_free(&owners);
    array_free(&events);
}

static transcript read_bytes(const char *bytes, size_t length) {
    transcript seen = transcribe(bytes, length, TRACE_FORM_TEXT);
    free(seen.bytes);
    seen.bytes = NULL;
    return seen;
}

/* Some bits of a zstd frame mean nothing, so a flip may do no harm. It must never change the trace. */
static void expect_damage_found(byte_list *bytes) {
    const transcript whole = read_bytes(bytes->items, bytes->count);
    assert_true(whole.read_whole);
    for (size_t at = 0; at < bytes->count; at++) {
        const transcript cut = read_bytes(bytes->items, at);
        assert_false(cut.read_whole);
        if (at >= BINARY_MAGIC_BYTES) assert_non_null(strstr(cut.remark.message, "truncated"));

        const char original = bytes->items[at];
        bytes->items[at] = (char)(original ^ 1 << at % 8);
        const transcript flipped = read_bytes(bytes->items, bytes->count);
        bytes->items[at] = original;
        if (flipped.read_whole) assert_int_equal(flipped.totals.digest, whole.totals.digest);
    }
}

static void damage_is_refused_packed_or_not(void **state) {
    (void)state;
    event_list events = random_trace(7, 100);
    byte_list packed = contents(write_trace(&events, TRACE_FORM_BINARY, 60, true));
    expect_damage_found(&packed);

    byte_list plain = {0};
    assert_true(array_resize(&plain, 1 << 16));
    plain.count = ZSTD_decompress(plain.items, plain.count, packed.items, packed.count);
    assert_false(ZSTD_isError(plain.count));
    expect_damage_found(&plain);

    assert_non_null(strstr(read_bytes(plain.items, plain.count + 1).remark.message, "more after its end"));
    plain.items[BINARY_MAGIC_BYTES] = TRACE_VERSION + 1;
    assert_non_null(strstr(read_bytes(plain.items, plain.count).remark.message, "version 3 is newer"));
    array_free(&plain);
    array_free(&packed);
    array_free(&events);
}

static void a_killed_writer_leaves_its_whole_blocks(void **state) {
    (void)state;
    event_list events = random_trace(8, 130);
    byte_list bytes = contents(write_trace(&events, TRACE_FORM_BINARY, 40, false));
    uint64_t count = 120;
    for (size_t length = bytes.count; count > 0; length--) {
        const transcript seen = read_bytes(bytes.items, length);
        assert_true(seen.read_whole);
        assert_true(seen.totals.traits & TRACE_CUT_SHORT);
        assert_non_null(strstr(seen.remark.message, "unfinished"));
        if (seen.totals.events != count && length < bytes.count) count -= 40;
        assert_int_equal(seen.totals.events, count);
    }
    array_free(&bytes);
    array_free(&events);
}

static void the_writer_refuses_what_a_reader_would(void **state) {
    (void)state;
    FILE *file = tmpfile();
    gc_error error;
    trace_writer *writer = trace_writer_open(file, "out", TRACE_FORM_BINARY, &error);
    assert_false(trace_writer_put(writer, &(trace_event){.kind = TRACE_FREE, .object = 1}, &error));
    assert_string_equal(error.message, "cannot write out: event 1: the object to free was never allocated");
    assert_false(trace_writer_put(writer, &(trace_event){.kind = TRACE_ALLOCATE, .object = 2}, &error));
    assert_non_null(strstr(error.message, "out of turn"));
    trace_writer_close(writer);
    fclose(file);
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(every_form_gives_the_events_back),
        cmocka_unit_test(batches_give_live_objects_cells_of_their_own),
        cmocka_unit_test(damage_is_refused_packed_or_not),
        cmocka_unit_test(a_killed_writer_leaves_its_whole_blocks),
        cmocka_unit_test(the_writer_refuses_what_a_reader_would),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
