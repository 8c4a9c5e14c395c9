#include "bench/analysis/cells/picture.h"

#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

double picture_bin_ns(double bin) {
    return pow(10, bin / PICTURE_BINS_PER_DECADE);
}

static size_t slice_at(const run_picture *picture, double time_ns) {
    return (size_t)fmin(time_ns / picture->total_ns * PICTURE_SLICES, PICTURE_SLICES - 1);
}

static void add_pause(run_picture *picture, span pause, gc_cause cause) {
    const double start = (double)pause.start_ns, end = (double)pause.end_ns;
    const double slice_ns = picture->total_ns / PICTURE_SLICES;
    const size_t first = slice_at(picture, start), last = slice_at(picture, end);
    picture->longest_pause_ns[first] = fmaxf(picture->longest_pause_ns[first], (float)(end - start));
    for (size_t slice = first; slice <= last; slice++) {
        const double inside =
            fmin(end, (double)(slice + 1) * slice_ns) - fmax(start, (double)slice * slice_ns);
        picture->paused_share[cause][slice] += (float)(inside / slice_ns);
    }
}

/* Each slice that has a sample gets two points, the earlier and the later of its two extremes. */
static void add_heap_sample(run_picture *picture, int64_t time_ns, uint64_t used_bytes) {
    if (used_bytes == GC_NOT_MEASURED) return;
    const heap_point sample = {(double)time_ns, (double)used_bytes};
    heap_point *end = picture->heap + picture->heap_point_count;
    if (end == picture->heap || slice_at(picture, end[-1].time_ns) != slice_at(picture, sample.time_ns)) {
        end[0] = end[1] = sample;
        picture->heap_point_count += 2;
        return;
    }
    const bool rises = end[-2].used_bytes <= end[-1].used_bytes;
    const heap_point low = end[rises ? -2 : -1], high = end[rises ? -1 : -2];
    if (sample.used_bytes >= low.used_bytes && sample.used_bytes <= high.used_bytes) return;
    end[-2] = sample.used_bytes > high.used_bytes ? low : high;
    end[-1] = sample;
}

static void add_stretch(run_picture *picture, span stretch, const timeline_pause *pause) {
    add_pause(picture, stretch, pause->cause);
    add_heap_sample(picture, stretch.start_ns, pause->used_bytes_before);
    add_heap_sample(picture, stretch.end_ns, pause->used_bytes_after);
}

static void add_joined_pauses(run_picture *picture, const timeline *line) {
    timeline_pause *joined = NULL;
    const size_t count = timeline_join_pauses(line, &joined);
    FOR_EACH_IN (each, joined, count)
        add_stretch(picture, (span){(int64_t)each->start_ns, (int64_t)(each->start_ns + each->length_ns)},
                    each);
    free(joined);
}

/* Returns the longest. */
static int64_t add_lengths(run_picture *picture, const pause_spans *threads, size_t count) {
    int64_t longest_ns = 0;
    FOR_EACH_IN (thread, threads, count)
        FOR_EACH_IN (pause, thread->spans, thread->count) {
            const int64_t length_ns = pause->end_ns - pause->start_ns;
            const double bin = log10(fmax((double)length_ns, 1)) * PICTURE_BINS_PER_DECADE;
            picture->pauses_by_length[(size_t)fmin(bin, PICTURE_BINS - 1)]++;
            if (length_ns > longest_ns) longest_ns = length_ns;
        }
    return longest_ns;
}

static void add_utilisation(run_picture *picture, const pause_spans *threads, size_t count,
                            int64_t window_ns) {
    utilisation_point worst = {(double)window_ns, NAN, NAN};
    FOR_EACH_IN (thread, threads, count) {
        worst.mmu = fmin(worst.mmu, minimum_utilisation(*thread, window_ns));
        worst.bmu = fmin(worst.bmu, bounded_utilisation(*thread, window_ns));
    }
    picture->utilisation[picture->utilisation_point_count++] = worst;
}

run_picture *picture_of(const pause_spans *threads, const timeline *line, bool filtered) {
    run_picture *picture = memory_zeroed(1, sizeof *picture);
    const int64_t total_ns = threads->total_ns;
    picture->filtered = filtered;
    picture->total_ns = fmax((double)total_ns, 1);
    if (line->threads)
        add_joined_pauses(picture, line);
    else
        for (size_t i = 0; i < threads->count; i++) add_stretch(picture, threads->spans[i], &line->pauses[i]);
    const size_t count = timeline_thread_count(line);
    const int64_t longest_ns = add_lengths(picture, threads, count);
    if (longest_ns == 0) return picture;

    add_utilisation(picture, threads, count, longest_ns);
    for (int bin = 0; bin < PICTURE_BINS; bin++) {
        const int64_t window_ns = (int64_t)picture_bin_ns(bin);
        if (window_ns > longest_ns && window_ns < total_ns)
            add_utilisation(picture, threads, count, window_ns);
    }
    add_utilisation(picture, threads, count, total_ns);
    return picture;
}
