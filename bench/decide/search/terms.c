#include "bench/decide/search/terms.h"

#include "bench/decide/search/field.h"
#include "bench/record/machine.h"
#include "bench/run/subject/heap_size.h"
#include "bench/run/subject/prepare.h"
#include "bench/run/subject/ready_program.h"
#include "bench/support/clock.h"

#include <inttypes.h>
#include <math.h>
#include <sched.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* With no limit on memory: more than this seldom makes a collector faster. */
static const double ROOMY_MULTIPLE = 6;
/* Beyond this many times what a trace allocates, not even a copying collector ever collects. */
static const double NEVER_FULL_MULTIPLE = 4;
/* The built-in workloads are sized to take about this long. */
static const double BUILT_IN_RUN_NS = 4e8;

static bool names_a_part(const workload_choice *choice) {
    return json_integer_value(json_object_get(choice->settings, "skip")) > 0 ||
           json_integer_value(json_object_get(choice->settings, "objects")) > 0;
}

static bool choose_stretch(const search *job, const workload_choice *choice, terms *settled, text_list *notes,
                           gc_error *error) {
    const uint64_t start_ns = clock_now_ns();
    if (!replay_outline_read(choice->trace_path, &settled->trace, error)) return false;
    if (settled->trace.allocations == 0)
        return GC_FAIL(error, GC_ERROR_INPUT, "%.400s has no allocations, so there is nothing to compare",
                       job->workload);
    /* Compiling reads the file again. */
    const double reading_ns = (double)(clock_now_ns() - start_ns);
    const double left_ns = (double)job->deadline_ns - (double)clock_now_ns() - 2 * reading_ns;
    settled->part = names_a_part(choice) ? (stretch){0, settled->trace.allocations}
                                         : effort_choose_stretch(&settled->trace, left_ns);
    const stretch part = settled->part;
    if (part.last - part.skipped == settled->trace.allocations) return true;
    const bool has_settings = strchr(job->workload, '=') && access(job->workload, F_OK) != 0;
    free(settled->workload);
    settled->workload = text_format("%s%cskip=%" PRIu64 ",objects=%" PRIu64, job->workload,
                                    has_settings ? ',' : ':', part.skipped, part.last);
    text_list_add(
        notes,
        "The trace is too long for the time limit, so a section of it was measured that includes the "
        "peak of live data: allocations %s to %s of %s. A longer --time-limit measures more.",
        units_count(part.skipped + 1).text, units_count(part.last).text,
        units_count(settled->trace.allocations).text);
    return true;
}

static bool find_live_size(const search *job, terms *settled, gc_error *error) {
    workload_choice choice;
    if (!workload_choose_with(settled->workload, &job->program, &choice, error)) return false;
    prepared_workload prepared;
    const bool ready = workload_prepare(&choice, DEFAULT_SEED, &prepared, error);
    if (ready) {
        settled->live_bytes = prepared.peak_live_bytes;
        settled->cores = job->wanted.cores ? job->wanted.cores : prepared.threads ? prepared.threads : 1;
        settled->own_run_ns = prepared.ready ? (double)prepared.ready->survey.run_ns : BUILT_IN_RUN_NS;
        prepared_workload_free(&prepared);
    }
    workload_choice_free(&choice);
    return ready;
}

static uint64_t largest_heap(const terms *settled, const search *job, text_list *notes) {
    const uint64_t budget_bytes = job->wanted.memory_bytes;
    const uint64_t roomy =
        ladder_round(fmax(ROOMY_MULTIPLE * (double)settled->live_bytes, HEAP_SIZE_SMALLEST));
    const uint64_t wanted = budget_bytes ? budget_bytes : roomy, possible = machine_memory_bytes() / 2;
    const double filled =
        settled->is_trace ? NEVER_FULL_MULTIPLE * (double)settled->trace.allocated_bytes : 0;
    /* A heap that costs this little is no reason to depart from the budget that was asked for. */
    const double cheap = effort_cheap_heap_bytes((double)job->deadline_ns - (double)clock_now_ns());
    const uint64_t useful = ladder_round(fmax(fmax(filled, (double)roomy), cheap));
    if (wanted <= useful && wanted <= possible) return wanted;
    const uint64_t largest = useful < possible ? useful : possible;
    text_list_add(notes, "No heap above %s was tried: %s.", units_bytes(largest).text,
                  useful < possible ? "that is already far more than the workload needs"
                                    : "that is half of this machine's memory");
    return largest;
}

static uint64_t processors_for(uint64_t cores, text_list *notes) {
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) != 0 || (uint64_t)CPU_COUNT(&allowed) >= cores)
        return cores;
    text_list_add(notes, "Only %d of the %" PRIu64 " cores could be tried on this machine.",
                  CPU_COUNT(&allowed), cores);
    return (uint64_t)CPU_COUNT(&allowed);
}

bool terms_settle(const search *job, terms *settled, text_list *notes, gc_error *error) {
    *settled = (terms){.workload = text_copy(job->workload)};
    workload_choice choice;
    if (!workload_choose_with(job->workload, &job->program, &choice, error)) return false;
    settled->is_trace = choice.trace_path != NULL;
    const bool chosen = !settled->is_trace || choose_stretch(job, &choice, settled, notes, error);
    workload_choice_free(&choice);
    if (!chosen || !find_live_size(job, settled, error)) return false;
    settled->processors = processors_for(settled->cores, notes);
    settled->largest_heap_bytes = largest_heap(settled, job, notes);
    return true;
}

double terms_run_ns(const terms *settled, uint64_t heap_bytes) {
    return effort_run_ns(&settled->trace, settled->part, heap_bytes) +
           (settled->is_trace ? 0 : settled->own_run_ns);
}
