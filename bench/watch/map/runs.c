#include "bench/watch/map/runs.h"

#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/units.h"
#include "bench/watch/map/cells.h"
#include "bench/watch/map/panel.h"
#include "bench/worker/job.h"

enum {
    TICKS = 96,
    TICKS_BETWEEN_COLLECTIONS = 3,
    MOST_HEAP_ROWS = 56,
    LEAST_CELL_BYTES = 64,
    TIMED_RUNS = 3,
    /* Where no collector gets to the end: a guess at how often one can fill its heap before it fails. */
    HEAPS_UNTIL_FAILURE = 3,
};

/* What the timed runs tell. */
typedef struct extent {
    uint64_t allocated_bytes, heap_bytes;
} extent;

static uint64_t larger_measured(uint64_t so_far, uint64_t figure) {
    return figure != GC_NOT_MEASURED && figure > so_far ? figure : so_far;
}

static bool run_timed(const run_request *request, film *result, extent *seen, gc_error *error) {
    const char *name = request->collector->named;
    if (request->workload->threads > 1 && request->collector->collector->abilities.needs_frees)
        return GC_FAIL(error, GC_ERROR_INPUT,
                       "%s cannot be watched with several threads: it has no safepoints to stop them at",
                       name);
    run_record record;
    if (!launch_run(request, &record, &result->timed, error)) return false;
    seen->allocated_bytes = larger_measured(seen->allocated_bytes, record.allocated_bytes);
    seen->heap_bytes = larger_measured(seen->heap_bytes, record.heap_bytes);
    const bool can_run =
        record.status != RUN_UNSUPPORTED || GC_FAIL(error, GC_ERROR_INPUT, "%s", record.reason);
    record_free(&record);
    return can_run;
}

/* One pause in which the machine ran something else would flatten all the others on the timeline. */
static bool time_again(const run_request *request, film *result, gc_error *error) {
    for (int run = 1; run < TIMED_RUNS; run++) {
        run_record record;
        timeline again;
        if (!launch_run(request, &record, &again, error)) return false;
        film_keep_shorter_pauses(result, &again);
        timeline_free(&again);
        record_free(&record);
    }
    return true;
}

static gc_film_order order_for(extent seen, const gc_collector *collector) {
    const uint64_t allocated =
        seen.allocated_bytes ? seen.allocated_bytes : HEAPS_UNTIL_FAILURE * seen.heap_bytes;

    gc_film_order order = {.cell_bytes = LEAST_CELL_BYTES,
                           .tick_bytes = allocated > TICKS ? allocated / TICKS : 1,
                           .ticks = TICKS + TICKS / 3,
                           .pause_ticks = TICKS_BETWEEN_COLLECTIONS,
                           .exit_status = JOB_EXIT_CANNOT_MEASURE};
    while (order.cell_bytes * MAP_COLUMNS * MOST_HEAP_ROWS < seen.heap_bytes) order.cell_bytes *= 2;
    while (collector->abilities.outside_budget && order.cell_bytes * MAP_COLUMNS * MOST_HEAP_ROWS < allocated)
        order.cell_bytes *= 2;
    return order;
}

static bool run_filmed(run_request request, film *result, movie_panel *panel, gc_error *error) {
    message_note("watching %s", request.collector->named);
    /* That pass is checked, and holds a manual allocator to its budget. */
    request.pass = PASS_FOOTPRINT;
    request.environment =
        memory_require(request.environment ? json_copy(request.environment) : json_object());
    json_object_set_new(request.environment, GC_FILM_VARIABLE, json_string(result->file.path));
    run_record record;
    const bool ran = launch_run(&request, &record, NULL, error);
    json_decref(request.environment);
    if (!ran) return false;
    if (record.status != RUN_OK)
        panel->outcome = text_format(
            "%s: %s", record.status == RUN_OUT_OF_MEMORY ? "out of memory" : run_status_name(record.status),
            record.reason);
    panel->has_failed = run_status_is_failure(record.status);
    record_free(&record);
    return film_load(result, error);
}

static void introduce(movie *whole, const run_request *request, extent seen) {
    const uint64_t live_bytes = request->workload->peak_live_bytes;
    const uint64_t row_bytes = order_for(seen, &(gc_collector){0}).cell_bytes * MAP_COLUMNS;
    whole->introduction = text_format(
        "A map of the heap in order of address, with %s to a row. The heap is %s, and at most %s is live.",
        units_bytes(row_bytes).text, heap_words_of_size(request->heap, live_bytes).text,
        units_bytes(live_bytes).text);
    for (size_t i = 0; i < whole->panel_count; i++) {
        const collector_choice *choice = whole->panels[i].collector;
        const uint64_t own_bytes = order_for(seen, choice->collector).cell_bytes * MAP_COLUMNS;
        if (own_bytes != row_bytes)
            text_list_add(&whole->notes, "%s outgrows the heap, so a row of its map is %s.", choice->named,
                          units_bytes(own_bytes).text);
    }
}

/* One scale serves all panels, so times are used only if every panel has them. */
static void choose_scales(movie *whole, const film *films) {
    whole->end = 1;
    if (whole->measure == PAUSES_BY_WORK)
        text_list_add(&whole->notes, "The height of a pause is the bytes that it traced and copied.");
    for (size_t i = 0; i < whole->panel_count; i++) {
        for (film_entry entry = {0}; film_next(&films[i], &entry);)
            whole->end = larger_measured(whole->end, entry.pause ? entry.pause->clock : entry.frame->clock);
        size_t first;
        if (whole->measure == PAUSES_BY_WORK || film_find_timed_pauses(&films[i], &first)) continue;
        whole->measure = PAUSES_BY_WORK;
        text_list_add(
            &whole->notes,
            "%s did not pause alike in its timed and its watched run, so the height of a pause is the "
            "bytes that it traced and copied.",
            whole->panels[i].collector->named);
    }
    if (whole->measure == PAUSES_BY_TIME)
        text_list_add(&whole->notes,
                      "The lengths of pauses come from separate, timed runs: each is the least of up to %d. "
                      "For figures with intervals, use gclab compare.",
                      TIMED_RUNS);
}

bool map_record(movie *whole, run_request request, gc_error *error) {
    film films[MOVIE_MAX_PANELS] = {0};
    extent seen = {0};
    bool is_well = true;
    for (size_t i = 0; is_well && i < whole->panel_count; i++) {
        request.collector = whole->panels[i].collector;
        is_well = run_timed(&request, &films[i], &seen, error);
    }
    for (size_t i = 0; is_well && i < whole->panel_count; i++) {
        request.collector = whole->panels[i].collector;
        is_well = film_create(&films[i], order_for(seen, request.collector->collector), error) &&
                  run_filmed(request, &films[i], &whole->panels[i], error);
    }
    if (is_well) {
        introduce(whole, &request, seen);
        choose_scales(whole, films);
    }
    for (size_t i = 0; is_well && whole->measure == PAUSES_BY_TIME && i < whole->panel_count; i++) {
        request.collector = whole->panels[i].collector;
        is_well = !films[i].timed.pause_count || time_again(&request, &films[i], error);
    }
    for (size_t i = 0; i < whole->panel_count; i++) {
        if (is_well) map_panel_fill(whole, &whole->panels[i], &films[i]);
        film_close(&films[i]);
    }
    return is_well;
}
