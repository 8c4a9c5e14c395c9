#include "gc/parts/tracing/compactor.h"

/* Live objects are moved in pieces of this size, just after their update has brought them into the cache. */
enum { PIECE_BYTES = 1024 };
/* So much that is live is fetched before its turn. The hardware would lose its way at every gap. */
enum { AHEAD_BYTES = 4 * 1024, LINE_BYTES = 64 };

bool gc_compactor_open(gc_compactor *compactor, gc_heap *heap, size_t most_bytes, size_t stack_bytes) {
    const size_t stretches = gc_divide_up(most_bytes, GC_STRETCH_BYTES);
    compactor->heap = heap;
    compactor->marker.owner = heap;
    compactor->bits = gc_budget_take_table(&heap->budget, stretches * sizeof *compactor->bits);
    if (!compactor->bits ||
        !gc_marker_open(&compactor->marker, &heap->budget, &heap->large, most_bytes, stack_bytes))
        return false;
    compactor->destinations = compactor->marker.overflow.objects;
    return true;
}

static size_t words_of(const gc_compactor *compactor) {
    return (size_t)(compactor->end - compactor->start) / GC_WORD_BYTES;
}

static void keep_roots(void *context) {
    gc_compactor *compactor = context;
    if (compactor->incoming) compactor->incoming(compactor->source, gc_marking_visit, &compactor->marker.hot);
    gc_marker_keep_roots(&compactor->marker);
}

GC_FLATTEN static void mark(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units,
                      (gc_mark_policy){.visit = gc_marking_visit, .note_live = gc_marking_cover});
}

GC_FLATTEN static void mark_watching(gc_marker *marker, ptrdiff_t units) {
    gc_marker_mark_by(marker, units,
                      (gc_mark_policy){.visit = gc_marking_watch_and_visit, .note_live = gc_marking_cover});
}

static bool trace(void *marker, ptrdiff_t *units, bool watching) {
    return gc_marker_trace_with(marker, units, watching ? mark_watching : mark);
}

/* As gc_weak_relocate wants it. */
static gc_age age_of(void *context, gc_value reference) {
    (void)context, (void)reference;
    return GC_MIDDLE;
}

static void plan_destinations(gc_compactor *compactor) {
    GC_ASSERT(!gc_marker_has_grey(&compactor->marker));
    const size_t words = words_of(compactor);
    compactor->first_hole =
        compactor->start + gc_bitmap_find(compactor->bits, 0, words, false) * GC_WORD_BYTES;
    uintptr_t destination = (uintptr_t)compactor->start;
    for (size_t stretch = 0; stretch < gc_divide_up(words, GC_BITS_PER_WORD); stretch++) {
        compactor->destinations[stretch] = destination;
        destination += gc_count_bits(compactor->bits[stretch]) * GC_WORD_BYTES;
    }
}

/* What the update needs, apart from the compactor so that it stays in registers. */
typedef struct relocation {
    const char *start, *moving;
    size_t moving_bytes;
    const uint64_t *bits;
    const uint64_t *destinations;
} relocation;

static relocation relocation_of(const gc_compactor *compactor) {
    return (relocation){compactor->start, compactor->first_hole,
                        (size_t)(compactor->end - compactor->first_hole), compactor->bits,
                        compactor->destinations};
}

static inline void relocate(void *context, gc_value *slot) {
    const relocation *map = context;
    if (!gc_value_is_within(*slot, map->moving, map->moving_bytes)) return;
    const size_t word = (slot->bits - (uintptr_t)map->start) / GC_WORD_BYTES,
                 stretch = word / GC_BITS_PER_WORD;
    const size_t live_before = gc_count_bits(map->bits[stretch] & (gc_bit(word) - 1));
    slot->bits = map->destinations[stretch] + live_before * GC_WORD_BYTES;
}

static void relocate_slot(void *context, gc_value *slot) {
    relocation map = relocation_of(context);
    relocate(&map, slot);
}

/* The stretches whose live words are on their way to the cache. */
typedef struct lookout {
    size_t fetched, stretches;
} lookout;

static inline void fetch_ahead(const relocation *map, lookout *ahead, const char *top) {
    for (; ahead->fetched < ahead->stretches; ahead->fetched++) {
        if (map->destinations[ahead->fetched] > (uintptr_t)top + AHEAD_BYTES) return;
        if (!map->bits[ahead->fetched]) continue;
        const char *stretch = map->start + ahead->fetched * GC_STRETCH_BYTES;
#pragma GCC unroll 8
        for (size_t line = 0; line < GC_STRETCH_BYTES; line += LINE_BYTES)
            __builtin_prefetch(stretch + line, 1);
    }
}

/* Updates a run of live objects, and moves it down to `top`. */
static inline void slide_run(relocation *map, lookout *ahead, char *run, const char *run_end, char *top) {
    while (run < run_end) {
        fetch_ahead(map, ahead, top);
        char *piece_end =
            gc_scan_packed(run, run + gc_min(PIECE_BYTES, (size_t)(run_end - run)), relocate, map);
        if (top != run) memmove(top, run, (size_t)(piece_end - run));
        GC_WATCH(GC_DEED_MOVED, .at = run, .to = top, .bytes = (size_t)(piece_end - run));
        top += piece_end - run;
        run = piece_end;
    }
}

GC_FLATTEN static char *slide(gc_compactor *compactor) {
    relocation map = relocation_of(compactor);
    gc_scan_roots(compactor->heap, relocate, &map);
    char *const start = compactor->start, *top = start;
    const size_t words = words_of(compactor);
    lookout ahead = {.stretches = gc_divide_up(words, GC_BITS_PER_WORD)};
    for (size_t first = 0; (first = gc_bitmap_find(map.bits, first, words, true)) < words;) {
        const size_t end = gc_bitmap_find(map.bits, first, words, false);
        slide_run(&map, &ahead, start + first * GC_WORD_BYTES, start + end * GC_WORD_BYTES, top);
        top += (end - first) * GC_WORD_BYTES;
        first = end;
    }
    GC_ASSERT(top >= compactor->first_hole && top <= compactor->end);
    /* The marker needs its table back empty, and empty bits take no memory in a heap that shrinks. */
    memset(compactor->bits, 0, gc_bitmap_bytes(words));
    memset(compactor->destinations, 0, gc_bitmap_bytes(words));
    gc_heap *heap = compactor->heap;
    heap->work.copied_bytes += (size_t)(top - compactor->first_hole);
    heap->work.traced_bytes += compactor->marker.traced_bytes;
    compactor->marker.traced_bytes = 0;
    gc_bury(top, (size_t)(compactor->end - top), heap->options.check);
    return top;
}

GC_FLATTEN static void update_large(gc_compactor *compactor) {
    relocation map = relocation_of(compactor);
    for (gc_large *large = NULL; (large = gc_large_space_next(&compactor->heap->large, large));)
        gc_scan_large(large, relocate, &map);
}

static void compact(void *context) {
    gc_compactor *compactor = context;
    plan_destinations(compactor);
    if (compactor->incoming) {
        compactor->incoming(compactor->source, relocate_slot, compactor);
    } else {
        gc_large_space_sweep(&compactor->heap->large);
        update_large(compactor);
    }
    gc_value watermark = gc_reference_to(compactor->watermark);
    relocate_slot(compactor, &watermark);
    compactor->watermark = (char *)gc_object_of(watermark);
    gc_weak_relocate(&compactor->heap->weak, relocate_slot, compactor);
    compactor->end = slide(compactor);
}

/* The context is both the compactor and its marker. */
_Static_assert(offsetof(gc_compactor, marker) == 0, "the marker comes first");

static const gc_tracer tracer = {
    .keep_roots = keep_roots,
    .keep = gc_marker_keep,
    .trace = trace,
    .survived = gc_marker_survived,
    .age_of = age_of,
    .reclaim = compact,
};

static char *collect(gc_compactor *compactor, char *start, char *end, gc_age oldest) {
    compactor->start = start;
    compactor->end = end;
    gc_marker_begin(&compactor->marker, start, (size_t)(end - start), compactor->bits);
    gc_phases_run(gc_marker_phases(&compactor->marker, &tracer, oldest));
    return compactor->end;
}

char *gc_compactor_collect(gc_compactor *compactor, char *start, char *end) {
    compactor->incoming = NULL;
    gc_large_space_unmark(&compactor->heap->large);
    return collect(compactor, start, end, GC_OLD);
}

char *gc_compactor_collect_middle(gc_compactor *compactor, char *start, char *end,
                                  gc_incoming_slots *incoming, void *source) {
    compactor->incoming = incoming;
    compactor->source = source;
    return collect(compactor, start, end, GC_MIDDLE);
}
