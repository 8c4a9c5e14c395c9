#include "bench/report/prose/facts.h"

#include "bench/report/prose/notes.h"
#include "bench/report/show.h"
#include "workloads/io/count_text.h"

#include <stdlib.h>

char *results_description(const summary *results) {
    const json_t *machine = json_object_get(json_array_get(results->machines, 0), "machine");
    const char *processor = json_string_value(json_object_get(machine, "processor"));
    const bool one_machine = processor && json_array_size(results->machines) == 1;
    return text_format("%s run%s of %zu collector%s on %zu workload%s, measured by gclab%s%s.",
                       show_count((double)results->run_count).text, plural(results->run_count),
                       results->collector_count, plural(results->collector_count), results->workload_count,
                       plural(results->workload_count), one_machine ? " on " : "",
                       one_machine ? processor : "");
}

char *workload_description(const summary_workload *workload) {
    char *settings = settings_text(workload->first->workload_settings);
    char *text = text_format("Peak live data: %s. Reference heap: %s.%s%s%s",
                             show_bytes(summary_figure(workload->first->peak_live_bytes)).text,
                             show_reference_heap(workload).text, *settings ? " Settings: " : "", settings,
                             *settings ? "." : "");
    free(settings);
    return text;
}

typedef struct fact {
    const char *name, *key;
    show_function *show; /* null for text */
} fact;

static void add_pair(text_list *list, const char *name, const char *value) {
    text_list_add(list, "%s", name);
    text_list_add(list, "%s", value);
}

/* `facts` end with one that has no name. What the object lacks is left out. */
static void add_facts(text_list *list, const json_t *object, const fact *facts) {
    for (const fact *each = facts; each->name; each++) {
        const json_t *value = json_object_get(object, each->key);
        if (json_is_string(value))
            add_pair(list, each->name, json_string_value(value));
        else if (json_is_number(value) && each->show)
            add_pair(list, each->name, each->show(json_number_value(value)).text);
    }
}

text_list trace_facts_list(const json_t *description) {
    static const fact general[] = {
        {"Format", "format"},
        {"Objects allocated", "allocations", show_count},
        {"Bytes allocated", "allocated_bytes", show_bytes},
        {"Peak live, in the program's own bytes", "peak_live_bytes", show_bytes},
        {"Objects live at the end", "end_live_objects", show_count},
        {"Warning", "warning"},
        {0},
    };
    static const fact of_pointers[] = {
        {"Stores per object", "stores_per_object", show_number},
        {"Pointer stores from an older object to a younger", "old_to_young_share", show_percent},
        {"Pointer stores from outside a 1 MiB nursery into it", "nursery_store_share", show_percent},
        {"Dead objects in cycles, or held by them", "cyclic_garbage_share", show_percent},
        {"Dead bytes in cycles, or held by them", "cyclic_garbage_byte_share", show_percent},
        {0},
    };
    text_list list = {0};
    add_facts(&list, description, general);
    if (json_is_true(json_object_get(description, "has_pointers")))
        add_facts(&list, description, of_pointers);
    if (json_is_true(json_object_get(description, "stores_scanned")))
        add_pair(&list, "Stores", "found by scanning memory, so their number is a lower bound");
    if (json_is_true(json_object_get(description, "cut_short")))
        add_pair(&list, "Recording", "stopped before the program did");
    if (json_is_true(json_object_get(description, "is_prefix")))
        add_pair(&list, "Replayed", "only the start of the trace");
    return list;
}

text_list machine_facts_list(const json_t *machine) {
    static const fact hardware[] = {
        {"Processor", "processor"},
        {"Architecture", "architecture"},
        {"CPUs", "cpus", show_count},
        {"Memory", "memory_bytes", show_bytes},
        {"L1 data cache", "l1d_bytes", show_bytes},
        {"Last-level cache", "last_level_bytes", show_bytes},
        {"System", "system"},
        {"Kernel", "kernel"},
        {"Frequency governor", "governor"},
        {"Huge pages", "huge_pages"},
        {"Machine id", "id"},
        {0},
    };
    static const fact build[] = {
        {"gclab", "version"},         {"Compiler", "compiler"}, {"Optimisation", "optimization"},
        {"Sanitizers", "sanitizers"}, {"Build id", "id"},       {0},
    };
    text_list list = {0};
    add_facts(&list, json_object_get(machine, "machine"), hardware);
    add_facts(&list, json_object_get(machine, "build"), build);
    return list;
}

text_list collector_facts_list(const summary *results) {
    text_list list = {0};
    FOR_EACH_IN (collector, results->collectors, results->collector_count) {
        char *settings = settings_text(collector->settings);
        add_pair(&list, collector->name, *settings ? settings : "none");
        free(settings);
    }
    return list;
}

text_list term_list(void) {
    static const char *const terms[][2] = {
        {"Heap", "The budget for everything, the collector's own structures included. 3x is three times the "
                 "workload's "
                 "peak live data, which is one figure for all collectors."},
        {"Reference heap",
         "Where collectors are set side by side: the heap nearest to 3x in which most of them finish."},
        {"Interval", "Times are geometric means over fresh processes. Brackets and bars are 95% intervals."},
        {"Baseline",
         "The collector that the tables' ratios are to. A ratio is taken within each round of runs, so "
         "that what slowed the whole round cancels out."},
        {"Within noise", "The 95% interval of the ratio of two times, or of two longest pauses, includes 1."},
        {"Pause",
         "Any period in which the collector works and the program waits, a long cascade of frees included."},
        {"Filtered", "On one thread every repeat does the same work, so each pause, gap and request is taken "
                     "at its shortest over the "
                     "repeats. That removes the machine's noise, which raw figures include."},
        {"Lower-bound overhead",
         "CPU time over the least time that any run of the workload spent outside pauses."},
        {"MMU", "The least share of time that the program gets in any window of a given length. Of several "
                "threads, it is the worst one's."},
        {"CPU time", "Of all threads, the collector's own included, so a second core is never free."},
        {"Time to safepoint", "From one thread's request that the others stop, until the last has stopped."},
        {"Mark/cons", "Bytes traced or copied per byte allocated."},
    };
    text_list list = {0};
    for (size_t i = 0; i < sizeof terms / sizeof *terms; i++) add_pair(&list, terms[i][0], terms[i][1]);
    return list;
}
