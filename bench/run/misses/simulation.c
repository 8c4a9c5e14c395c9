#include "bench/run/misses/simulation.h"

#include "bench/support/memory.h"
#include "bench/support/process.h"
#include "bench/worker/job.h"
#include "workloads/containers/array.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

/* One made-up processor for every machine, so that simulated figures can be compared between machines. */
enum {
    LINE_BYTES = 64,
    FIRST_LEVEL_BYTES = 32 << 10,
    LAST_LEVEL_BYTES = 8 << 20,
    SMALLEST_LAST_LEVEL_BYTES = 2 * FIRST_LEVEL_BYTES,
};

const char *simulation_obstacle(void) {
    if (SANITIZED) return "valgrind cannot run a build with a sanitizer";
    if (!process_exists("valgrind")) return "valgrind is not installed";
    return HAVE_CALLGRIND_H ? NULL : "gclab was built before valgrind was installed; build it afresh";
}

static uint64_t last_level_bytes(unsigned reduction) {
    const uint64_t scaled = LAST_LEVEL_BYTES / reduction;
    return scaled < SMALLEST_LAST_LEVEL_BYTES ? SMALLEST_LAST_LEVEL_BYTES : scaled;
}

void simulation_add_command(text_list *command, unsigned reduction, const char *output_path) {
    static const char *const words[] = {
        "valgrind",
        "--command-line-only=yes",
        "--tool=callgrind",
        "--log-file=/dev/null",
        "--vgdb=no",
        "--cache-sim=yes",
        "--simulate-hwpref=yes",
        "--instr-atstart=no",
        "--combine-dumps=yes",
        "--dump-line=no",
        "--separate-threads=yes",
        /* It runs one thread at a time, and a thread that spins must not keep its turn. */
        "--fair-sched=try",
    };
    for (size_t i = 0; i < sizeof words / sizeof *words; i++) text_list_add(command, "%s", words[i]);
    text_list_add(command, "--I1=%d,8,%d", FIRST_LEVEL_BYTES, LINE_BYTES);
    text_list_add(command, "--D1=%d,8,%d", FIRST_LEVEL_BYTES, LINE_BYTES);
    text_list_add(command, "--LL=%" PRIu64 ",16,%d", last_level_bytes(reduction), LINE_BYTES);
    text_list_add(command, "--callgrind-out-file=%s", output_path);
}

#define EVENTS_LINE "events: Ir Dr Dw I1mr D1mr D1mw ILmr DLmr DLmw"
enum { IR, DR, DW, I1MR, D1MR, D1MW, ILMR, DLMR, DLMW, EVENT_COUNT };

/* A line leaves out its last counts where they are 0. */
static void add_totals(char *numbers, cache_misses *misses) {
    uint64_t counts[EVENT_COUNT];
    for (size_t i = 0; i < EVENT_COUNT; i++) counts[i] = strtoull(numbers, &numbers, 10);
    misses->instructions += counts[IR];
    misses->l1d_read_misses += counts[D1MR];
    misses->l1d_write_misses += counts[D1MW];
    misses->l1d_misses += counts[D1MR] + counts[D1MW];
    misses->last_level_read_misses += counts[DLMR];
    misses->last_level_write_misses += counts[DLMW];
    misses->last_level_misses += counts[DLMR] + counts[DLMW];
}

static bool starts_with(const char *line, const char *prefix) {
    return strncmp(line, prefix, strlen(prefix)) == 0;
}

#define BY_ONE_THREAD "desc: Trigger: Client Request: "
#define FOR_ALL_THREADS "desc: Trigger: dump "

typedef struct simulated_counts {
    cache_misses mutator, collector;
    uint64_t pauses;
    bool ended;
} simulated_counts;

/* valgrind gives an ended thread's number to the next. */
typedef ARRAY(bool) own_threads;

/* Null for a part that lies outside the region. */
static cache_misses *account_for(const char *trigger, bool *is_own, simulated_counts *counts) {
    const bool was_own = *is_own;
    if (starts_with(trigger, BY_ONE_THREAD))
        *is_own = starts_with(trigger, BY_ONE_THREAD SIMULATED_OWN_THREAD);
    if (starts_with(trigger, FOR_ALL_THREADS SIMULATED_START)) {
        *counts = (simulated_counts){0};
        return NULL;
    }
    if (starts_with(trigger, FOR_ALL_THREADS SIMULATED_END)) {
        counts->ended = true;
        return was_own ? &counts->collector : &counts->mutator;
    }
    if (counts->ended) return NULL;
    if (!starts_with(trigger, BY_ONE_THREAD SIMULATED_COLLECTOR)) return &counts->mutator;
    counts->pauses++;
    return &counts->collector;
}

static simulated_counts add_parts(FILE *file) {
    simulated_counts counts = {0};
    own_threads own = {0};
    size_t thread = 0;
    bool known_columns = false;
    cache_misses *account = NULL;
    char *line = NULL;
    for (size_t capacity = 0; getline(&line, &capacity, file) > 0;) {
        if (starts_with(line, "events:")) known_columns = starts_with(line, EVENTS_LINE);
        if (starts_with(line, "thread:")) thread = strtoul(line + strlen("thread:"), NULL, 10);
        if (thread >= own.count && !array_resize(&own, thread + 1)) memory_require(NULL);
        if (starts_with(line, "desc: Trigger:")) account = account_for(line, &own.items[thread], &counts);
        if (!starts_with(line, "totals:") || !account || !known_columns) continue;
        add_totals(line + strlen("totals:"), account);
        account = NULL;
    }
    /* The last part is whole only if it got as far as its totals. */
    if (account) counts.ended = false;
    free(line);
    array_free(&own);
    return counts;
}

void simulation_read(const char *output_path, unsigned reduction, uint64_t pauses, cache_result *cache) {
    FILE *file = fopen(output_path, "re");
    const simulated_counts counts = file ? add_parts(file) : (simulated_counts){0};
    if (file) fclose(file);
    if (!counts.ended || counts.pauses < pauses) {
        cache->source = CACHE_UNAVAILABLE;
        cache->reason = text_format("callgrind's output ends early, with %" PRIu64 " of the %" PRIu64
                                    " pauses; is the disk full?",
                                    counts.pauses, pauses);
        return;
    }
    *cache = (cache_result){.source = CACHE_SIMULATED,
                            .mutator = counts.mutator,
                            .collector = counts.collector,
                            .l1d_bytes = FIRST_LEVEL_BYTES,
                            .last_level_bytes = last_level_bytes(reduction),
                            .line_bytes = LINE_BYTES,
                            .models_prefetch = true,
                            .reduction = reduction};
}
