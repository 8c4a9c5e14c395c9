#include "bench/compare/planning/run_plan.h"

#include "bench/compare/planning/order.h"
#include "bench/run/subject/ready_program.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/units.h"
#include "bench/sweep/sweep.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

static const double CENTRAL_MULTIPLE = 3;

typedef struct shard {
    size_t index, count; /* from 0 */
} shard;

static bool parse_shard(const char *text, shard *part, gc_error *error) {
    char *slash, *end = NULL;
    const unsigned long which = strtoul(text, &slash, 10);
    const unsigned long all = *slash == '/' ? strtoul(slash + 1, &end, 10) : 0;
    if (which < 1 || which > all || all > PLAN_MAX_RUNS || *end)
        return GC_FAIL(error, GC_ERROR_INPUT, "--shard cannot be '%.200s'; give I/N, with I from 1 to N",
                       text);
    *part = (shard){which - 1, all};
    return true;
}

/* The design's names, with sweeps written out and points taken apart. */
typedef struct axes {
    sweep_names names;
    text_list heaps;
} axes;

static bool split_points(const experiment *design, axes *all, gc_error *error) {
    for (const char *const *point = design->points; *point; point++) {
        const char *at = strrchr(*point, '@');
        if (!at) return GC_FAIL(error, GC_ERROR_INPUT, "the point '%.200s' is not COLLECTOR@HEAP", *point);
        char *collector = text_format("%.*s", (int)(at - *point), *point);
        text_list_add_once(&all->names.collectors, collector);
        text_list_add_once(&all->heaps, at + 1);
        free(collector);
    }
    for (const char *const *name = design->workloads; *name; name++)
        text_list_add(&all->names.workloads, "%s", *name);
    return true;
}

static bool list_axes(const experiment *design, axes *all, gc_error *error) {
    if (design->points) return split_points(design, all, error);
    all->heaps = text_list_split(design->heaps);
    const sweep_request request = {design->collectors, design->workloads,
                                   (double)all->heaps.count * (double)design->repeats, PLAN_MAX_RUNS};
    return sweep_expand(&request, &all->names, error);
}

static bool choose_collectors(plan *made, const text_list *names, gc_error *error) {
    made->collectors = memory_zeroed(names->count, sizeof *made->collectors);
    for (size_t i = 0; i < names->count; i++) {
        if (!collector_choose(names->items[i], &made->collectors[i], error)) return false;
        made->collector_count++;
        if (plan_find_collector(made, made->collectors[i].named) < i)
            return GC_FAIL(
                error, GC_ERROR_INPUT,
                "--collectors has '%.200s' twice; to compare a collector with itself, spell out one "
                "of its settings in one of the names",
                names->items[i]);
    }
    return names->count > 0 || GC_FAIL(error, GC_ERROR_INPUT, "--collectors names no collector");
}

static bool check_baseline(const plan *made, const text_list *names, gc_error *error) {
    const char *baseline = made->design->baseline;
    if (!baseline || plan_find_collector(made, baseline) < made->collector_count) return true;
    char *known = text_list_join(names, ", ");
    gc_error_set(error, GC_ERROR_INPUT,
                 "the baseline, '%.200s', is not compared; add it to --collectors, or choose from %.500s",
                 baseline, known);
    free(known);
    return false;
}

static bool refuse_workload(const text_list *names, size_t index, const program_terms *terms,
                            gc_error *error) {
    bool follows_program = terms->build_command != NULL;
    for (size_t i = 0; i < index; i++)
        follows_program |= program_kind_of_file(names->items[i]) != PROGRAM_NONE;
    if (follows_program)
        gc_error_set(error, error->kind, "%s; a program's arguments come after --", error->message);
    return false;
}

/* Every shard checks every name, so that a mistake stops them all. */
static bool choose_workloads(plan *made, const text_list *names, shard part, gc_error *error) {
    program_terms terms = made->design->program;
    terms.timeout_ns = made->design->timeout_ns;
    terms.environment = made->design->environment;
    made->workloads = memory_zeroed(names->count, sizeof *made->workloads);
    for (size_t i = 0; i < names->count; i++) {
        if (text_list_has(&(text_list){names->items, i}, names->items[i]))
            return GC_FAIL(error, GC_ERROR_INPUT, "the workload '%.200s' is named twice", names->items[i]);
        workload_choice choice;
        if (!workload_choose_with(names->items[i], &terms, &choice, error))
            return refuse_workload(names, i, &terms, error);
        if (i % part.count == part.index)
            made->workloads[made->workload_count++].choice = choice;
        else
            workload_choice_free(&choice);
    }
    return true;
}

static bool parse_heaps(const text_list *texts, heap_size *sizes, gc_error *error) {
    for (size_t i = 0; i < texts->count; i++)
        if (!heap_size_parse(texts->items[i], &sizes[i], error)) return false;
    return texts->count > 0 || GC_FAIL(error, GC_ERROR_INPUT, "--heaps names no heap size");
}

static bool add_heaps(planned_workload *work, const text_list *texts, const heap_size *sizes,
                      gc_error *error) {
    const uint64_t live = work->prepared.peak_live_bytes;
    work->heaps = memory_zeroed(texts->count, sizeof *work->heaps);
    for (size_t i = 0; i < texts->count; i++) {
        if (!heap_size_fits_machine(sizes[i], live, work->choice.named, error)) return false;
        if (plan_find_heap(work, heap_key_of_size(sizes[i], live)) == work->heap_count)
            work->heaps[work->heap_count++] = sizes[i];
        else
            message_warning("%s: heap %s is left out, as an earlier one also comes to %s", work->choice.named,
                            texts->items[i], heap_words_of_size(sizes[i], live).text);
    }
    return true;
}

static bool lists_point(const experiment *design, const char *collector, const char *heap) {
    char *wanted = text_format("%s@%s", collector, heap);
    const char *const *point = design->points;
    while (*point && strcmp(*point, wanted) != 0) point++;
    free(wanted);
    return *point != NULL;
}

static void add_cells(const plan *made, planned_workload *work, const axes *all, const heap_size *sizes) {
    work->cells = memory_zeroed(made->collector_count * work->heap_count, sizeof *work->cells);
    for (size_t i = 0; i < all->heaps.count; i++) {
        const size_t heap = plan_find_heap(work, heap_key_of_size(sizes[i], work->prepared.peak_live_bytes));
        for (size_t c = 0; c < made->collector_count; c++) {
            if (made->design->points &&
                !lists_point(made->design, all->names.collectors.items[c], all->heaps.items[i]))
                continue;
            work->cells[c * work->heap_count + heap] =
                (planned_cell){.wanted = true,
                               .awaits_footprint = launch_needs_footprint_pass(&made->collectors[c]),
                               .end_round = made->design->repeats};
        }
    }
}

/* 0 unless each is given in bytes. */
static uint64_t largest_absolute_heap(const heap_size *sizes, size_t count) {
    uint64_t largest = 0;
    for (size_t i = 0; i < count; i++) {
        if (!sizes[i].bytes) return 0;
        if (sizes[i].bytes > largest) largest = sizes[i].bytes;
    }
    return largest;
}

/* Before any run, so that a build that fails costs no waiting, and a later edit reaches none of them. */
static bool build_for_collectors(const plan *made, const planned_workload *work, gc_error *error) {
    if (!work->prepared.ready) return true;
    program_target *targets = memory_zeroed(2 * made->collector_count, sizeof *targets);
    size_t count = 0;
    for (const collector_choice *each = made->collectors; each < made->collectors + made->collector_count;
         each++) {
        targets[count++] = (program_target){each->build, false};
        if (launch_needs_footprint_pass(each)) targets[count++] = (program_target){each->build, true};
    }
    const bool built = program_builds_make(work->prepared.ready->builds, targets, count, error);
    free(targets);
    return built;
}

/* A user's program cannot be shrunk, so it is simulated unasked only if it is short. */
static void plan_cache(const plan *made, planned_workload *work) {
    enum { LONGEST_SIMULATED_NS = 300000000 };
    static char reason[] = "the program would be simulated at full size, which takes about 100 times as long "
                           "as a run; --cache simulated asks for that";
    work->cache = made->cache;
    const ready_program *program = work->prepared.ready;
    if (!program || work->choice.program.kind == PROGRAM_SHIPPED || made->cache.source != CACHE_SIMULATED ||
        !text_same(made->design->cache, "auto") || program->survey.run_ns <= LONGEST_SIMULATED_NS)
        return;
    work->cache.source = CACHE_UNAVAILABLE;
    work->cache.reason = reason;
}

static bool prepare_workloads(plan *made, const axes *all, gc_error *error) {
    heap_size *sizes = memory_zeroed(all->heaps.count, sizeof *sizes);
    const double timings = (double)made->workload_count * (double)made->collector_count *
                           (double)all->heaps.count * (double)made->design->repeats;
    bool ready = parse_heaps(&all->heaps, sizes, error) &&
                 (timings <= PLAN_MAX_RUNS ||
                  GC_FAIL(error, GC_ERROR_INPUT, "that makes %.0f timed runs, and the limit is %d", timings,
                          PLAN_MAX_RUNS));
    for (size_t i = 0; ready && i < made->workload_count; i++) {
        planned_workload *work = &made->workloads[i];
        work->choice.program.terms.largest_heap_bytes = largest_absolute_heap(sizes, all->heaps.count);
        ready = workload_prepare(&work->choice, made->design->seed, &work->prepared, error) &&
                build_for_collectors(made, work, error) && add_heaps(work, &all->heaps, sizes, error);
        if (ready) add_cells(made, work, all, sizes);
        plan_cache(made, work);
    }
    free(sizes);
    return ready;
}

bool plan_build(const experiment *design, plan *made, gc_error *error) {
    *made = (plan){.design = design};
    shard part;
    axes all = {0};
    /* Reading traces is slow, so all else is checked first. */
    const bool ready = parse_shard(design->shard, &part, error) && list_axes(design, &all, error) &&
                       choose_collectors(made, &all.names.collectors, error) &&
                       check_baseline(made, &all.names.collectors, error) &&
                       choose_workloads(made, &all.names.workloads, part, error) &&
                       cache_plan_make(design->cache, design->events, &made->cache, error) &&
                       prepare_workloads(made, &all, error);
    if (ready) order_runs(made);
    sweep_names_free(&all.names);
    text_list_free(&all.heaps);
    return ready;
}

void plan_free(plan *made) {
    for (size_t i = 0; i < made->collector_count; i++) collector_choice_free(&made->collectors[i]);
    for (size_t i = 0; i < made->workload_count; i++) {
        prepared_workload_free(&made->workloads[i].prepared);
        workload_choice_free(&made->workloads[i].choice);
        free(made->workloads[i].heaps);
        free(made->workloads[i].cells);
    }
    cache_plan_free(&made->cache);
    free(made->collectors);
    free(made->workloads);
    free(made->runs);
    *made = (plan){0};
}

size_t plan_find_collector(const plan *made, const char *named) {
    size_t index = 0;
    while (index < made->collector_count && strcmp(made->collectors[index].named, named) != 0) index++;
    return index;
}

static uint64_t bytes_of(const planned_workload *work, size_t heap) {
    return heap_size_bytes(work->heaps[heap], work->prepared.peak_live_bytes);
}

static heap_key key_of(const planned_workload *work, size_t heap) {
    return heap_key_of_size(work->heaps[heap], work->prepared.peak_live_bytes);
}

size_t plan_find_heap(const planned_workload *work, heap_key key) {
    size_t index = 0;
    while (index < work->heap_count && !heap_key_same(key_of(work, index), key)) index++;
    return index;
}

size_t plan_central_heap(const planned_workload *work, size_t collector) {
    size_t central = 0;
    double nearest = INFINITY;
    for (size_t heap = 0; heap < work->heap_count; heap++) {
        const double multiple = (double)bytes_of(work, heap) / (double)work->prepared.peak_live_bytes;
        const double distance =
            work->heaps[heap].automatic ? DBL_MAX : fabs(log(multiple / CENTRAL_MULTIPLE));
        if (work->cells[collector * work->heap_count + heap].wanted && distance < nearest) {
            nearest = distance;
            central = heap;
        }
    }
    return central;
}

planned_cell *plan_cell(const plan *made, const planned_run *run) {
    const planned_workload *work = &made->workloads[run->workload];
    return &work->cells[run->collector * work->heap_count + run->heap];
}

uint64_t plan_heap_bytes(const plan *made, const planned_run *run) {
    return bytes_of(&made->workloads[run->workload], run->heap);
}

heap_key plan_heap_key(const plan *made, const planned_run *run) {
    return key_of(&made->workloads[run->workload], run->heap);
}

size_t plan_runs_left(const plan *made) {
    size_t left = 0;
    for (size_t i = 0; i < made->run_count; i++) left += !made->runs[i].settled;
    return left;
}

void plan_settle(plan *made, planned_run *run, const run_record *record) {
    run->settled = true;
    if (run->pass == PASS_FOOTPRINT) plan_cell(made, run)->awaits_footprint = false;
    if (record->status == RUN_OK && run->pass != PASS_SIMULATED) {
        made->workloads[run->workload].allocated_objects = record->allocated_objects;
        made->workloads[run->workload].allocated_bytes = record->allocated_bytes;
    }
    if (run->pass != PASS_FOOTPRINT || record->status != RUN_OUT_OF_MEMORY) return;
    for (planned_run *other = made->runs; other < made->runs + made->run_count; other++)
        if (other->workload == run->workload && other->collector == run->collector &&
            other->heap == run->heap)
            other->settled = true;
}
