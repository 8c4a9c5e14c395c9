#include "bench/trace/info.h"

#include "bench/support/units.h"

#include <inttypes.h>
#include <stdio.h>

enum { BAR_COLUMNS = 30, HISTOGRAM_ROWS = 12, CURVE_ROWS = 10 };

#define ROW(label, format, ...) printf("%-19s" format "\n", label, __VA_ARGS__)

static double percent(uint64_t part, uint64_t whole) {
    return whole ? 100 * (double)part / (double)whole : 0;
}

static void end_with_bar(uint64_t part, uint64_t whole) {
    const int columns = (int)(percent(part, whole) * BAR_COLUMNS / 100 + 0.5);
    if (columns > 0) fputs("  ", stdout);
    for (int i = 0; i < columns; i++) putchar('#');
    putchar('\n');
}

static void print_totals(const replay_facts *facts) {
    const trace_description *trace = &facts->trace;
    ROW("format", "%s", trace->format);
    ROW("digest", "%016" PRIx64, facts->digest);
    ROW("allocations", "%s (%s)", units_count(trace->allocations).text,
        units_bytes(trace->allocated_bytes).text);
    ROW(trace->deaths_computed ? "deaths" : "frees", "%s%s", units_count(trace->frees).text,
        trace->deaths_computed ? ", computed by reachability" : "");
    if (trace->origin.program_cpu_ns > 0)
        ROW("program's CPU time", "about %s %s", units_duration(trace->origin.program_cpu_ns).text,
            trace->self_recorded ? "outside pauses, when it is not recorded"
                                 : "without capture (an estimate)");
    if (facts->own_requests > 0)
        ROW("requests", "%s, as the program marked them", units_count(facts->own_requests).text);
    ROW("peak live", "%s, at allocation %s; in replay, with headers and registers, %s",
        units_bytes(trace->peak_live_bytes).text, units_count(trace->peak_allocation).text,
        units_bytes(facts->peak_live_bytes).text);
    ROW("live at the end", "%s (%s)", units_count(trace->end_live_objects).text,
        units_bytes(trace->end_live_bytes).text);
    if (trace->has_pointers) {
        ROW("stores", "%s, or %.2f an object", units_count(trace->stores).text,
            (double)trace->stores / (double)trace->allocations);
        ROW("old to young", "%.1f%% of pointer stores; %.1f%% would cross into a nursery of %s",
            percent(trace->old_to_young_stores, trace->pointer_stores),
            percent(trace->nursery_stores, trace->pointer_stores), units_bytes(TRACE_YOUNG_BYTES).text);
        if (trace->frees > 0)
            ROW("garbage in cycles", "%.1f%% of dead objects, %.1f%% of their bytes",
                percent(trace->cyclic_garbage_objects, trace->frees),
                percent(trace->cyclic_garbage_bytes, trace->allocated_bytes - trace->end_live_bytes));
    } else {
        ROW("stores", "%s", units_count(trace->stores).text);
    }
    if (facts->root_writes > 0) ROW("writes to roots", "%s", units_count(facts->root_writes).text);
    if (trace->self_pointers > 0)
        ROW("self pointers", "%s of the stores point into their own object, and are no edges",
            units_count(trace->self_pointers).text);
    ROW("rooted share", "%.3f of live objects sit in registers during replay", facts->rooted_share);
    ROW("replay", "%s operations; %s stores added to make objects die on time",
        units_count(facts->operations).text, units_count(facts->added_stores).text);
    ROW("measured", "%s allocations and %s operations", units_count(facts->measured_allocations).text,
        units_count(facts->measured_operations).text);
}

/* Neighbouring buckets share a row where there are many. */
static void print_histogram(const char *title, const trace_histogram *histogram, uint64_t objects,
                            uint64_t bytes) {
    if (objects == 0) return;
    size_t first = 0, last = TRACE_HISTOGRAM_BUCKETS - 1;
    while (first < last && histogram->objects[first] == 0) first++;
    while (last > first && histogram->objects[last] == 0) last--;
    const size_t width = (last - first) / HISTOGRAM_ROWS + 1;

    printf("\n%s\n%12s %14s %11s %9s\n", title, "under", "objects", "of objects", "of bytes");
    for (size_t bucket = first; bucket <= last;) {
        uint64_t row_objects = 0, row_bytes = 0;
        for (const size_t end = bucket + width; bucket < end && bucket <= last; bucket++) {
            row_objects += histogram->objects[bucket];
            row_bytes += histogram->bytes[bucket];
        }
        if (row_objects == 0) continue;
        printf("%12s %14s %10.1f%% %8.1f%%", units_bytes(UINT64_C(1) << (bucket - 1)).text,
               units_count(row_objects).text, percent(row_objects, objects), percent(row_bytes, bytes));
        end_with_bar(row_objects, objects);
    }
}

static void print_live_curve(const trace_description *trace) {
    if (trace->live_point_count == 0) return;
    printf("\nLive bytes over time\n%12s %14s\n", "allocated", "most live");
    uint64_t most = 0;
    for (uint64_t i = 0; i < trace->live_point_count; i++) {
        const trace_live_point *point = &trace->live_points[i];
        if (point->live_bytes > most) most = point->live_bytes;
        const bool ends_row =
            (i + 1) * CURVE_ROWS / trace->live_point_count > i * CURVE_ROWS / trace->live_point_count;
        if (!ends_row) continue;
        printf("%12s %14s", units_bytes(point->allocated_bytes).text, units_bytes(most).text);
        end_with_bar(most, trace->peak_live_bytes);
        most = 0;
    }
}

static void print_caveats(const replay_facts *facts) {
    const trace_description *trace = &facts->trace;
    if (facts->left_out[0]) printf("\n%s\n", facts->left_out);
    if (!trace->has_pointers)
        puts("\nThis trace has no pointers: replayed, it compares allocators and little else.\n"
             "'gclab capture' records a program with its pointers.");
    if (trace->lifetimes_guessed)
        puts("\nLifetimes are a guess: the source does not say which of several like blocks was freed.\n"
             "'heaptrack --raw' records that.");
    if (trace->stores_scanned)
        puts("\nStores were found by scanning memory, so their count is a lower bound.");
    if (trace->cut_short) puts("\nThe recording stopped before the program finished.");
    for (size_t i = 0; i < trace->origin.warning_count; i++)
        printf("\n%s warned: %s\n", trace->self_recorded ? "The recorder" : "Capture",
               trace->origin.warnings[i]);
}

void trace_info_print(const replay_facts *facts) {
    const trace_description *trace = &facts->trace;
    print_totals(facts);
    print_histogram("Sizes", &trace->sizes, trace->allocations, trace->allocated_bytes);
    print_histogram("Lifetimes of the objects that die, in bytes allocated meanwhile", &trace->lifetimes,
                    trace->frees, trace->allocated_bytes - trace->end_live_bytes);
    print_live_curve(trace);
    print_caveats(facts);
}
