#include "workloads/synthetic/crew.h"

#include <pthread.h>
#include <stdatomic.h>

enum { STACK_BYTES = 1 << 20 };

/* The first thread moves the crew from each to the next, once all the others are waiting for that. */
typedef enum stage { STAGE_GATHERING, STAGE_WORKING, STAGE_DISMISSED } stage;

typedef struct crew {
    workload_run model;
    size_t root_count;
    crew_work *work;
    void *shared;
    atomic_bool failed;
    atomic_uint numbered;

    pthread_mutex_t lock;
    pthread_cond_t changed;
    stage now;
    unsigned waiting;           /* for the next stage */
    unsigned meeting, meetings; /* threads at this meeting, and meetings that are over */
    gc_census allocated;
    uint64_t checksum;
} crew;

void *crew_shared(const workload_run *run) {
    return run->crew->shared;
}

bool crew_goes_on(const workload_run *run) {
    return !run->crew->failed;
}

bool crew_meet(workload_run *run) {
    crew *all = run->crew;
    if (run->threads == 1) return true;
    gc_mutator_leave(run->mutator);
    pthread_mutex_lock(&all->lock);
    const unsigned before = all->meetings;
    if (++all->meeting == run->threads) {
        all->meeting = 0;
        all->meetings++;
        pthread_cond_broadcast(&all->changed);
    }
    while (all->meetings == before && !all->failed) pthread_cond_wait(&all->changed, &all->lock);
    pthread_mutex_unlock(&all->lock);
    gc_mutator_enter(run->mutator);
    return crew_goes_on(run);
}

static void report_and_await(workload_run *run, stage next) {
    crew *all = run->crew;
    gc_mutator_leave(run->mutator);
    pthread_mutex_lock(&all->lock);
    all->allocated.objects += run->allocated_objects;
    all->allocated.bytes += run->allocated_bytes;
    all->checksum += run->checksum;
    all->waiting++;
    pthread_cond_broadcast(&all->changed);
    while (all->now < next) pthread_cond_wait(&all->changed, &all->lock);
    pthread_mutex_unlock(&all->lock);
    gc_mutator_enter(run->mutator);
}

static void await_reports(workload_run *run, unsigned count) {
    crew *all = run->crew;
    gc_mutator_leave(run->mutator);
    pthread_mutex_lock(&all->lock);
    /* Those at a meeting look again at whether the crew has failed. */
    pthread_cond_broadcast(&all->changed);
    while (all->waiting < count) pthread_cond_wait(&all->changed, &all->lock);
    all->waiting = 0;
    pthread_mutex_unlock(&all->lock);
    gc_mutator_enter(run->mutator);
}

/* Nobody holds the lock for long, or while waiting for the heap. */
static void move_on(crew *all, stage next) {
    pthread_mutex_lock(&all->lock);
    all->now = next;
    pthread_cond_broadcast(&all->changed);
    pthread_mutex_unlock(&all->lock);
}

static void do_part(workload_run *run, gc_root *roots) {
    if (crew_goes_on(run) && run->crew->work(run, roots))
        run->request_done(run);
    else
        run->crew->failed = true;
}

static void *follow(void *argument) {
    crew *all = argument;
    workload_run run = all->model;
    run.thread = ++all->numbered;
    run.mutator = gc_mutator_attach(run.heap);
    /* The harness made the heap for this many. */
    if (!run.mutator) __builtin_trap();
    gc_frame frame;
    gc_root roots[GC_FRAME_MAX_ROOTS] = {0};
    gc_frame_push(run.mutator, &frame, roots, all->root_count);
    report_and_await(&run, STAGE_WORKING);
    do_part(&run, roots);
    report_and_await(&run, STAGE_DISMISSED);
    gc_frame_pop(run.mutator, &frame);
    gc_mutator_detach(run.mutator);
    return NULL;
}

/* Returns how many it could start. */
static unsigned start_followers(workload_run *run, pthread_t *followers) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, STACK_BYTES);
    unsigned started = 0;
    for (; started + 1 < run->threads; started++) {
        const int cause = pthread_create(&followers[started], &attributes, follow, run->crew);
        if (cause == 0) continue;
        gc_error_set(&run->fault, GC_ERROR_SYSTEM, "cannot start %u threads: %s", run->threads,
                     strerror(cause));
        run->crew->failed = true;
        break;
    }
    pthread_attr_destroy(&attributes);
    return started;
}

/* Its frame is large, and a conservative collector would find stale words in it on one thread too. */
__attribute__((noinline)) static workload_outcome lead(workload_run *run) {
    crew *all = run->crew;
    pthread_t followers[CREW_MOST_THREADS] = {0};
    gc_frame frame;
    gc_root roots[GC_FRAME_MAX_ROOTS] = {0};
    gc_frame_push(run->mutator, &frame, roots, all->root_count);
    const unsigned started = start_followers(run, followers);
    await_reports(run, started);
    workload_region_begins(run);
    move_on(all, STAGE_WORKING);

    do_part(run, roots);
    await_reports(run, started);
    run->allocated_objects += all->allocated.objects;
    run->allocated_bytes += all->allocated.bytes;
    run->checksum += all->checksum;
    if (crew_goes_on(run))
        run->work_done(run);
    else
        workload_region_ends(run);

    move_on(all, STAGE_DISMISSED);
    gc_mutator_leave(run->mutator);
    for (unsigned i = 0; i < started; i++) pthread_join(followers[i], NULL);
    gc_mutator_enter(run->mutator);
    gc_frame_pop(run->mutator, &frame);
    if (started + 1 < run->threads) return WORKLOAD_CANNOT_RUN;
    return crew_goes_on(run) ? WORKLOAD_OK : WORKLOAD_OUT_OF_MEMORY;
}

workload_outcome crew_run(workload_run *run, unsigned threads, size_t root_count, crew_work *work,
                          void *shared) {
    crew all = {.root_count = root_count,
                .work = work,
                .shared = shared,
                .lock = PTHREAD_MUTEX_INITIALIZER,
                .changed = PTHREAD_COND_INITIALIZER};
    run->threads = threads;
    run->crew = &all;
    all.model = *run;
    const workload_outcome outcome = threads == 1 ? synthetic_run(run, root_count, work) : lead(run);
    run->crew = NULL;
    return outcome;
}
