#include "workloads/recorder/recording.h"

#include "gc/checked/checker.h"
#include "workloads/io/count_text.h"
#include "workloads/recorder/environment.h"

#include <errno.h>
#include <gclab/inline/hooks.h>
#include <pthread.h>
#include <unistd.h>

enum {
    /* A longer window takes more memory, and a shorter one more time. */
    LEAST_WINDOW_EVENTS = 1 << 12,
    MOST_WINDOW_EVENTS = 1 << 30,
    /* Where only a window's end shows that an object has gone, there are so many times more of them. */
    WATCHFUL_DIVISOR = 16,
    /* A window that has grown so many times too long ends without waiting for an allocation. */
    OVERDUE_FACTOR = 2,
    /* Fewer would lengthen the trace, and more would bunch them in a replay. */
    ROOT_WRITES_PER_EVENT = 512,
};

enum { STATUS_FAILED = 1, STATUS_REFUSED = 2 };

recording gclab_recording;
static recording *const now = &gclab_recording;
static FILE *file;

/* Not by exit, which would finish the trace. */
__attribute__((noreturn)) static void give_up(int status, const char *cause) {
    fprintf(stderr, "gclab: %s\n", cause);
    _exit(status);
}

void recording_fail(void) {
    give_up(STATUS_FAILED, now->graph.error.message);
}

typedef struct root_tally {
    size_t visited;
    uint64_t digest; /* of which objects have how many */
} root_tally;

static uint64_t weight_of(const shadow_object *object) {
    return (uint64_t)object->number * object->number;
}

static void count_root(void *context, const gc_root *root) {
    root_tally *tally = context;
    tally->visited++;
    /* The heap's own roots hold its tables, which are none of the program's objects. */
    if (!gc_is_reference((gc_value){root->word}) || (uintptr_t)root - (uintptr_t)now->heap < sizeof(gc_heap))
        return;
    shadow_object *object = shadow_find(&now->graph, root->word);
    if (!object) return;
    object->roots++;
    tally->digest += weight_of(object);
}

/* The counts that the barrier keeps are needed at the end, when the roots themselves may be gone. Until then
 * the roots are read afresh. Returns how many there are. */
static size_t recount_roots(void) {
    root_tally counted = {0}, found = {0};
    for (size_t i = 0; i < now->graph.objects.count; i++) {
        shadow_object *object = now->graph.objects.items[i];
        if (object->kind == SHADOW_FINALIZER) continue;
        counted.digest += object->roots * weight_of(object);
        object->roots = 0;
    }
    gc_walk_roots(now->heap, count_root, &found);
    now->has_unseen_roots |= found.digest != counted.digest;
    return found.visited;
}

static void end_window(shadow_moment moment, size_t roots) {
    recording_require(shadow_settle(&now->graph, moment));
    const size_t size = now->graph.objects.count + now->graph.edges + roots;
    const size_t events = now->has_unseen_roots || now->finalizers > 0 ? size / WATCHFUL_DIVISOR : size;
    now->window_events = gc_min(gc_max(events, LEAST_WINDOW_EVENTS), MOST_WINDOW_EVENTS);
}

static void tell_root_writes(uint64_t least) {
    while (now->root_writes >= least) {
        const uint64_t count = gc_min(now->root_writes, TRACE_MAX_ROOT_WRITES);
        recording_require(shadow_count_root_writes(&now->graph, count));
        now->root_writes -= count;
    }
}

void recording_after_allocation(gc_mutator *mutator) {
    tell_root_writes(ROOT_WRITES_PER_EVENT);
    if (now->graph.held.count < now->window_events) return;
    if (now->ephemerons + now->finalizers > 0) gc_collect(mutator);
    end_window(SHADOW_AFTER_COLLECTION, recount_roots());
}

static void keep_root(void *count, const gc_root *root) {
    ++*(size_t *)count;
    if (gc_is_reference((gc_value){root->word}))
        shadow_stamp(&now->graph, shadow_find(&now->graph, root->word));
}

/* An operation that is under way may hold counts of its own, so they are left as they are. */
void recording_after_event(void) {
    if (now->graph.held.count < OVERDUE_FACTOR * now->window_events) return;
    size_t roots = 0;
    gc_walk_roots(now->heap, keep_root, &roots);
    end_window(SHADOW_AT_ANY_TIME, roots);
}

static void warn(trace_origin *origin, const char *sentence) {
    trace_origin_warn(origin, sentence, strlen(sentence));
}

static void finish(void) {
    if (!now->heap) return;
    now->heap = NULL;
    static trace_origin origin = {.traits = TRACE_SELF_RECORDED};
    if (now->tagged_objects > now->graph.newest / 2) origin.traits |= TRACE_TAGGED_OBJECTS;
    tell_root_writes(1);
    const char *time_ns = getenv(RECORDER_TIME_VARIABLE);
    if (time_ns) origin.program_cpu_ns = strtoull(time_ns, NULL, 10) & INT64_MAX;
    char sentence[TRACE_WARNING_BYTES];
    snprintf(
        sentence, sizeof sentence,
        "a replay treats the program's weak objects and finalizers (%s) as ordinary objects, and so leaves "
        "out what they cost a collector",
        count_text_of(now->ephemerons + now->finalizers).text);
    if (now->ephemerons + now->finalizers > 0) warn(&origin, sentence);
    if (now->has_unseen_roots)
        warn(&origin,
             "the program wrote roots without gc_root_set, so some objects die a little early or late");

    recording_require(shadow_settle(&now->graph, SHADOW_AT_THE_END) &&
                      trace_writer_finish(now->graph.writer, &origin, &now->graph.error));
    trace_writer_close(now->graph.writer);
    shadow_free(&now->graph);
    recording_require(fclose(file) == 0 || GC_FAIL(&now->graph.error, GC_ERROR_SYSTEM,
                                                   "cannot write the trace: %s", strerror(errno)));
}

static void leave_to_parent(void) {
    now->heap = NULL;
}

static void open_trace(const char *path) {
    file = fopen(path, "we");
    recording_require(
        file || GC_FAIL(&now->graph.error, GC_ERROR_SYSTEM, "cannot write %s: %s", path, strerror(errno)));
    /* A child that exits would write a buffer once more. */
    setvbuf(file, NULL, _IONBF, 0);
    now->graph.writer = trace_writer_open(file, "the trace", TRACE_FORM_BINARY, &now->graph.error);
    recording_require(now->graph.writer != NULL);
    now->window_events = LEAST_WINDOW_EVENTS;
    if (atexit(finish) != 0 || pthread_atfork(NULL, NULL, leave_to_parent) != 0)
        give_up(STATUS_FAILED, "there is too little memory to record the program");
}

gc_heap *gclab_heap_create(const gc_options *options, gc_error *error, gclab_heap_maker *create) {
    gc_options own = {.max_heap_bytes = SIZE_MAX};
    if (options) own.listener = options->listener;
    if (options && options->max_mutators > 1)
        give_up(STATUS_REFUSED, "a program with several mutators cannot be recorded, as a trace is replayed "
                                "on one thread; compare the program itself");
    if (file) give_up(STATUS_REFUSED, "a program that makes a second heap cannot be recorded");
    gc_heap *heap = create(&own, error);
    const char *path = getenv(RECORDER_PATH_VARIABLE);
    if (!heap || !path) return heap;
    open_trace(path);
    return now->heap = heap;
}

void gclab_heap_ends(gc_heap *heap) {
    (void)heap;
    finish();
}

static void mark(trace_event_kind kind) {
    if (!now->heap) return;
    if (kind != TRACE_REQUEST_DONE) tell_root_writes(1);
    recording_require(shadow_mark(&now->graph, kind));
    recording_after_event();
}

void gclab_request_done(gc_mutator *mutator) {
    (void)mutator;
    mark(TRACE_REQUEST_DONE);
}

void gclab_region_begins(gc_mutator *mutator) {
    (void)mutator;
    mark(TRACE_REGION_BEGINS);
}

void gclab_region_ends(gc_mutator *mutator) {
    (void)mutator;
    mark(TRACE_REGION_ENDS);
}

/* An allocation that failed is no event. */
void gclab_allocation_failed(void) {}

/* Only a checked build calls this, and its operations go past the recorder. */
void gclab_allocating(gc_mutator *mutator, gc_layout layout, gc_value *operands) {
    (void)mutator, (void)layout, (void)operands;
    give_up(STATUS_REFUSED, "a program that defines GCLAB_CHECKED cannot be recorded");
}
