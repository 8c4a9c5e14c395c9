/* A checked build stops each misuse of tags, immediates, hashes, weak objects, pins and threads. */
#include "../support/client.h"

#include <signal.h>
#include <string.h>
#include <sys/wait.h>

enum { OBJECT, WEAK };

typedef void misuse(gc_mutator *mutator);

static misuse *this_misuse;
static gc_pin pin;

static void open_and_misuse(void) {
    client_open((gc_options){.heap_bytes = 2 * MIB});
    client_new_ephemeron(WEAK, client_new_numbered(OBJECT, 1), gc_null());
    this_misuse(client.mutator);
}

static void expect_stop(misuse *body, const char *words) {
    this_misuse = body;
    suite_outcome outcome;
    suite_isolate(open_and_misuse, &outcome);
    EXPECT_THAT(WIFSIGNALED(outcome.status) && WTERMSIG(outcome.status) == SIGABRT &&
                    strstr(outcome.errors, words),
                "expected an abort that says '%s', and it said: %s", words, outcome.errors);
}

#define MISUSE(name, applies, words, ...)                                                                    \
    static void name(gc_mutator *mutator) {                                                                  \
        __VA_ARGS__;                                                                                         \
    }                                                                                                        \
    SUITE_CASE(misuse_##name, DEFAULT_SETTINGS) {                                                            \
        suite_only_if(applies);                                                                              \
        expect_stop(name, words);                                                                            \
    }

static gc_value dead_object(void) {
    const gc_value object = client_get(OBJECT);
    client_drop(OBJECT);
    client_drop(WEAK);
    gc_collect(client.mutator);
    return object;
}

static void add_pin(gc_mutator *mutator) {
    EXPECT(gc_pin_add(mutator, &pin, client_new(OBJECT, gc_blob(64 * KIB))));
}

MISUSE(tag_of_an_immediate, true, "no reference", gc_tag_of(mutator, gc_from_char('a')))
MISUSE(asking_for_tag_0, true, "no tag", gc_has_tag(mutator, client_get(OBJECT), 0))
MISUSE(size_of_an_untagged_object, !suite_abilities().headers, "untagged",
       gc_size_of(mutator, client_new(OBJECT, gc_array(2))))
MISUSE(immediate_of_no_kind, true, "no value", gc_hash(mutator, gc_from_immediate(GC_IMMEDIATE_KINDS + 1, 0)))
MISUSE(immediate_too_wide, true, "no value",
       gc_hash(mutator, gc_from_immediate(0, UINT64_C(1) << GC_IMMEDIATE_PAYLOAD_BITS)))
MISUSE(hash_of_a_dead_object, client_finds_all_garbage(), "stale", gc_hash(mutator, dead_object()))
MISUSE(key_that_is_an_immediate, true, "no reference",
       EXPECT(gc_is_null(gc_new_weak(mutator, &client.roots[WEAK], 0, gc_from_int(1)))))
MISUSE(key_of_a_plain_object, true, "no ephemeron", gc_weak_key(mutator, client_get(OBJECT)))
MISUSE(load_from_an_ephemeron, true, "plain data", gc_load(mutator, client_get(WEAK), 0))
MISUSE(data_of_an_ephemeron, true, "on an ephemeron", gc_data(mutator, client_get(WEAK), 0))
MISUSE(finalizer_on_a_dead_object, client_finds_all_garbage(), "stale",
       EXPECT(gc_finalizer_add(mutator, dead_object(), gc_null())))
MISUSE(finalizing_into_no_root, true, "gc_finalizer_next on a root",
       gc_finalizer_next(mutator, &(gc_root){0}, NULL))
MISUSE(finalizing_into_one_root, true, "one root for both",
       gc_finalizer_next(mutator, &client.roots[WEAK], &client.roots[WEAK]))
MISUSE(pinning_twice, true, "added twice", add_pin(mutator); add_pin(mutator))
MISUSE(removing_a_copy_of_a_pin, true, "not added", add_pin(mutator); gc_pin copy = pin;
       gc_pin_remove(mutator, &copy))
MISUSE(pinnable_with_scattered_slots, true, "not all at its start",
       EXPECT(gc_is_null(gc_new_pinnable(mutator, &client.roots[WEAK], gc_record(2, 2)))))
MISUSE(use_after_leaving, true, "between gc_mutator_leave", gc_mutator_leave(mutator); client_get(OBJECT))
MISUSE(entering_without_leaving, true, "without gc_mutator_leave", gc_mutator_enter(mutator))
MISUSE(swap_of_plain_data, true, "is plain data",
       gc_compare_and_swap(mutator, client_get(OBJECT), 1, gc_null(), gc_null()))
