#include "bench/record/timeline_log.h"

#include "bench/record/timeline_codec.h"
#include "bench/support/memory.h"
#include "workloads/containers/array.h"

#include <string.h>

typedef struct placed_piece {
    log_piece head;
    const uint8_t *events;
} placed_piece;

typedef ARRAY(placed_piece) piece_list;

typedef struct gathering {
    log_window window;
    ARRAY(timeline_pause) pauses;
    ARRAY(uint64_t) requests;
    ARRAY(timeline_thread) threads;
} gathering;

static void require_room(bool grown) {
    if (!grown) memory_require(NULL);
}

static bool find_pieces(const uint8_t *log, size_t bytes, piece_list *pieces) {
    for (size_t at = 0; at < bytes;) {
        placed_piece piece;
        if (bytes - at < sizeof piece.head) return false;
        memcpy(&piece.head, log + at, sizeof piece.head);
        at += sizeof piece.head;
        if (bytes - at < piece.head.event_bytes) return false;
        piece.events = log + at;
        at += piece.head.event_bytes;
        require_room(array_push(pieces, piece));
    }
    return true;
}

static int by_thread(const void *left, const void *right) {
    const placed_piece *a = left, *b = right;
    if (a->head.thread != b->head.thread) return a->head.thread < b->head.thread ? -1 : 1;
    return (a->events > b->events) - (a->events < b->events);
}

/* Edges are converted, not lengths, so that rounding keeps the events in order. */
static uint64_t time_in(const log_window *window, uint64_t ticks) {
    if (ticks < window->start_ticks) return 0;
    return ticks_to_ns((ticks < window->end_ticks ? ticks : window->end_ticks) - window->start_ticks,
                       window->ns_per_tick);
}

static bool ends_within(const log_window *window, uint64_t end_ticks) {
    return end_ticks > window->start_ticks && end_ticks <= window->end_ticks;
}

static void take_piece(gathering *all, timeline_decoder *from) {
    const log_window *window = &all->window;
    while (from->next < from->end && !from->faulty) {
        timeline_pause pause;
        if (!timeline_take_event(from, &pause)) {
            if (ends_within(window, from->request_end_ns))
                require_room(array_push(&all->requests, time_in(window, from->request_end_ns)));
        } else if (ends_within(window, from->pause_end_ns)) {
            pause.start_ns = time_in(window, pause.start_ns);
            pause.length_ns = time_in(window, from->pause_end_ns) - pause.start_ns;
            pause.thread = (uint32_t)all->threads.count;
            require_room(array_push(&all->pauses, pause));
        }
    }
}

static void stretch(timeline_thread *thread, uint64_t start_ns, uint64_t end_ns) {
    if (start_ns < thread->start_ns) thread->start_ns = start_ns;
    if (end_ns > thread->end_ns) thread->end_ns = end_ns;
}

/* A thread may wait before it is attached, and mark a request after it has detached. */
static void cover_events(const gathering *all, timeline_thread *thread) {
    if (thread->pause_count > 0) {
        const timeline_pause last = array_last(&all->pauses);
        stretch(thread, all->pauses.items[thread->first_pause].start_ns, last.start_ns + last.length_ns);
    }
    if (thread->request_count > 0)
        stretch(thread, all->requests.items[thread->first_request], array_last(&all->requests));
}

static bool take_thread(gathering *all, const placed_piece *pieces, size_t count) {
    const log_piece *latest = &pieces[count - 1].head;
    timeline_thread thread = {.start_ns = time_in(&all->window, latest->attached_ticks),
                              .end_ns = time_in(&all->window, latest->detached_ticks),
                              .first_pause = all->pauses.count,
                              .first_request = all->requests.count};
    timeline_decoder from = {.limit_ns = UINT64_MAX};
    for (const placed_piece *piece = pieces; piece < pieces + count; piece++) {
        from.next = piece->events;
        from.end = piece->events + piece->head.event_bytes;
        take_piece(all, &from);
    }
    thread.pause_count = all->pauses.count - thread.first_pause;
    thread.request_count = all->requests.count - thread.first_request;
    cover_events(all, &thread);
    if (thread.start_ns < thread.end_ns || thread.pause_count + thread.request_count > 0)
        require_room(array_push(&all->threads, thread));
    return !from.faulty;
}

bool timeline_from_log(const uint8_t *log, size_t bytes, log_window window, timeline *line) {
    piece_list pieces = {0};
    gathering all = {.window = window};
    bool sound = find_pieces(log, bytes, &pieces);
    if (pieces.items) qsort(pieces.items, pieces.count, sizeof *pieces.items, by_thread);
    for (size_t first = 0, next = 0; sound && first < pieces.count; first = next) {
        while (next < pieces.count && pieces.items[next].head.thread == pieces.items[first].head.thread)
            next++;
        sound = take_thread(&all, &pieces.items[first], next - first);
    }
    array_free(&pieces);
    if (all.threads.count == 1) array_free(&all.threads);
    *line = (timeline){.wall_ns = time_in(&window, window.end_ticks),
                       .pauses = all.pauses.items,
                       .pause_count = all.pauses.count,
                       .request_ends_ns = all.requests.items,
                       .request_count = all.requests.count,
                       .threads = all.threads.items,
                       .thread_count = all.threads.count};
    if (!sound) timeline_free(line);
    return sound;
}
