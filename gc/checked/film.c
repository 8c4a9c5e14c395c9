/* When a frame is taken, and how it is written. A frame costs a walk of the heap, so their number grows only
 * with the logarithm of what is allocated beyond the order's expectation. */
#include "gc/checked/film.h"

#include "gc/checked/heap_map.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/uio.h>
#include <unistd.h>

enum { CAUSES = GC_CAUSE_STOP, FIRST_COLLECTIONS = 4, MOST_REFUSALS = 4 };

static struct {
    char path[PATH_MAX];
    pid_t owner;
    gc_film_order order;
    gc_heap *heap;
    gc_listener theirs;

    uint64_t next_tick, ticks, refusals;
    uint64_t next_collection[CAUSES], collections[CAUSES];
    bool has_frame_before;
    gc_work work_before;
} film;

/* The file is opened each time, as the program may close any descriptor. */
static void append(struct iovec head, struct iovec rest) {
    if (getpid() != film.owner) return;
    const int cancelling = gc_put_off_cancelling(), programs_errno = errno;
    const int file = open(film.path, O_WRONLY | O_APPEND | O_CLOEXEC);

    if (file < 0 || writev(file, (struct iovec[]){head, rest}, 2) != (ssize_t)(head.iov_len + rest.iov_len)) {
        fputs("cannot write the frames to a temporary file; see $TMPDIR and ulimit -f\n", stderr);
        _exit((int)film.order.exit_status);
    }
    close(file);
    errno = programs_errno;
    gc_restore_cancelling(cancelling);
}

static uint64_t clock_now(void) {
    gc_look_begin(film.heap);
    const uint64_t bytes = gc_checker_of(film.heap)->allocated.bytes;
    gc_look_end(film.heap);
    return bytes;
}

/* In a stop. */
static void take_frame(gc_film_frame frame) {
    gc_heap_map *map = gc_checker_of(film.heap)->map;
    const gc_film_cells cells = gc_heap_map_draw(map, frame.kind == GC_FILM_AFTER && film.has_frame_before);
    frame.clock = clock_now();
    frame.spaces = gc_heap_spaces(film.heap);
    frame.cell_count = cells.count;
    append((struct iovec){&frame, sizeof frame},
           (struct iovec){cells.each, cells.count * sizeof *cells.each});
}

/* The first few are always taken, as a heap that fills up has its last collections close together. */
static bool takes_collection(gc_cause cause) {
    const uint64_t now = clock_now();
    if (now < film.next_collection[cause] && film.collections[cause] >= FIRST_COLLECTIONS) return false;
    film.collections[cause]++;
    film.next_collection[cause] = now + film.order.pause_ticks * film.order.tick_bytes;
    return true;
}

static void before_pause(gc_heap *heap, gc_cause cause) {
    film.work_before = gc_heap_work(heap);
    film.has_frame_before =
        cause != GC_CAUSE_STOP && gc_is_whole_collection(cause) && takes_collection(cause);
    if (film.has_frame_before) take_frame((gc_film_frame){.kind = GC_FILM_BEFORE});
}

static uint64_t growth(uint64_t before, uint64_t after) {
    return after == GC_NOT_MEASURED ? 0 : after - before;
}

static void write_pause(const gc_pause *pause, const gc_work *before, const gc_work *after) {
    gc_film_pause record = {.kind = GC_FILM_PAUSE,
                            .clock = clock_now(),
                            .pause = *pause,
                            .traced_bytes = growth(before->traced_bytes, after->traced_bytes),
                            .copied_bytes = growth(before->copied_bytes, after->copied_bytes),
                            .swept_bytes = growth(before->swept_bytes, after->swept_bytes)};
    append((struct iovec){&record, sizeof record}, (struct iovec){0});
}

static void after_pause(gc_heap *heap, const gc_pause *pause) {
    const gc_work work = gc_heap_work(heap);
    write_pause(pause, &film.work_before, &work);
    const bool ends_cycle = pause->ends_collection && (pause->stops_all || heap->options.max_mutators == 1) &&
                            !gc_is_whole_collection(pause->cause);
    if (film.has_frame_before || (ends_cycle && takes_collection(pause->cause)))
        take_frame((gc_film_frame){.kind = GC_FILM_AFTER});
}

/* Only the listener hears of a mutator's own pauses. */
static void on_pause_ends(void *context, const gc_pause *pause) {
    if (film.theirs.pause_ends) film.theirs.pause_ends(context, pause);
    if (pause != &film.heap->pause) write_pause(pause, &(gc_work){0}, &(gc_work){0});
}

bool gc_film_is_wanted(gc_options *options) {
    const char *path = secure_getenv(GC_FILM_VARIABLE);
    if (!path || film.heap) return false;
    snprintf(film.path, sizeof film.path, "%s", path);
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0 || read(file, &film.order, sizeof film.order) != sizeof film.order ||
        gc_count_bits(film.order.cell_bytes) != 1)
        gc_misuse(GC_FILM_VARIABLE " is set, and not by gclab watch");
    close(file);
    options->check = true;
    return true;
}

void gc_film_begin(gc_heap *heap) {
    film.heap = heap;
    film.owner = getpid();
    film.next_tick = film.order.tick_bytes;
    film.theirs = heap->options.listener;
    heap->options.listener.pause_ends = on_pause_ends;
    heap->inspector->before_pause = before_pause;
    heap->inspector->after_pause = after_pause;
    gc_checker_of(heap)->map = gc_heap_map_open(heap, film.order.cell_bytes);
}

static void schedule_tick(uint64_t now) {
    gc_film_order *order = &film.order;
    if (++film.ticks >= order->ticks && film.ticks % (order->ticks / 4) == 0) order->tick_bytes *= 2;
    __atomic_store_n(&film.next_tick, (now / order->tick_bytes + 1) * order->tick_bytes, __ATOMIC_RELAXED);
}

void gc_film_tick(gc_heap *heap) {
    if (clock_now() < __atomic_load_n(&film.next_tick, __ATOMIC_RELAXED)) return;
    const bool has_locked = gc_world_stop_for_this_thread(heap);
    if (clock_now() >= film.next_tick) {
        take_frame((gc_film_frame){.kind = GC_FILM_TICK});
        schedule_tick(clock_now());
    }
    if (has_locked) gc_heap_unlock(heap);
}

void gc_film_refusal(gc_heap *heap, gc_layout layout) {
    const bool has_locked = gc_world_stop_for_this_thread(heap);
    if (film.refusals++ < MOST_REFUSALS)
        take_frame((gc_film_frame){.kind = GC_FILM_REFUSED, .refused_bytes = gc_layout_bytes(layout)});
    if (has_locked) gc_heap_unlock(heap);
}
