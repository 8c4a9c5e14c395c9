/* Whether fetching a program in pieces changes what its replay measures. Each trace in the arguments is also
 * compiled into a single piece, which is all in memory before the clock starts. The two take turns, each run
 * in a process of its own. */
#include "workloads/replay/code.h"
#include "workloads/replay/compiler/compile.h"
#include "workloads/replay/interpreter/replay.h"

#include <err.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <time.h>
#include <unistd.h>

enum { ROUNDS = 15, HEAP_MULTIPLE = 3, SINGLE_PIECE_WORDS = 1 << 28, TARGET_PERCENT = 3 };

typedef struct stopwatch {
    double seconds;
    unsigned stops;
    bool ended;
} stopwatch;

static double cpu_seconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_PROCESS_CPUTIME_ID, &now);
    return (double)now.tv_sec + (double)now.tv_nsec / 1e9;
}

static void clock_stops(workload_run *run) {
    stopwatch *watch = run->harness;
    watch->seconds += cpu_seconds();
    watch->stops++;
}

static void clock_resumes(workload_run *run) {
    stopwatch *watch = run->harness;
    watch->seconds -= cpu_seconds();
}

static void region_ends(workload_run *run) {
    stopwatch *watch = run->harness;
    if (!watch->ended) watch->seconds += cpu_seconds();
    watch->ended = true;
}

static void request_done(workload_run *run) {
    (void)run;
}

static void replay(FILE *compiled, stopwatch *watch) {
    char path[32];
    snprintf(path, sizeof path, "/proc/self/fd/%d", fileno(compiled));
    gc_error error;
    const workload_input input = {.program = replay_program_map(path, &error)};
    if (!input.program) errx(1, "%s", error.message);
    const replay_facts *facts = replay_program_facts(input.program);
    gc_heap *heap = gc_heap_create(
        &(gc_options){.heap_bytes = HEAP_MULTIPLE * facts->peak_live_bytes, .keep_pages = true}, &error);
    if (!heap) errx(1, "%s", error.message);
    workload_run run = {.heap = heap,
                        .mutator = gc_mutator_attach(heap),
                        .input = &input,
                        .harness = watch,
                        .request_done = request_done,
                        .work_done = region_ends,
                        .region_ends = region_ends,
                        .clock_stops = clock_stops,
                        .clock_resumes = clock_resumes};
    *watch = (stopwatch){0};
    clock_resumes(&run);
    if (replay_workload.run(&run) != WORKLOAD_OK || run.checksum != facts->expected_checksum)
        errx(1, "the replay failed");
}

static stopwatch time_replay(FILE *compiled) {
    stopwatch *shared = mmap(NULL, sizeof *shared, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (shared == MAP_FAILED) err(1, "mmap");
    fflush(stdout);
    const pid_t child = fork();
    if (child == 0) {
        replay(compiled, shared);
        _exit(0);
    }
    int status;
    if (child < 0 || waitpid(child, &status, 0) < 0 || status != 0) errx(1, "cannot replay");
    const stopwatch watch = *shared;
    munmap(shared, sizeof *shared);
    return watch;
}

static FILE *compile(const char *path, size_t piece_words) {
    FILE *compiled = tmpfile();
    if (!compiled) err(1, "a temporary file");
    replay_facts facts;
    gc_error error;
    if (!replay_compile_in_pieces(path, NULL, fileno(compiled), piece_words, &facts, &error))
        errx(1, "%s", error.message);
    return compiled;
}

static int compare_ratios(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static bool measure(const char *path) {
    FILE *programs[] = {compile(path, REPLAY_PIECE_WORDS), compile(path, SINGLE_PIECE_WORDS)};
    double percents[ROUNDS];
    stopwatch watches[2];
    for (size_t round = 0; round < ROUNDS; round++) {
        for (size_t turn = round; turn < round + 2; turn++)
            watches[turn % 2] = time_replay(programs[turn % 2]);
        percents[round] = 100 * (watches[0].seconds / watches[1].seconds - 1);
    }
    fclose(programs[0]);
    fclose(programs[1]);
    qsort(percents, ROUNDS, sizeof *percents, compare_ratios);
    const double median = percents[ROUNDS / 2];
    const bool met = median >= -TARGET_PERCENT && median <= TARGET_PERCENT;
    printf("%-13s %-14s %2u fetches against %u: %+.1f%% in CPU time (quartiles %+.1f%% and %+.1f%%); target: "
           "within %d%%%s\n",
           gc_this_collector()->name, basename(path), watches[0].stops, watches[1].stops, median,
           percents[ROUNDS / 4], percents[ROUNDS - 1 - ROUNDS / 4], TARGET_PERCENT, met ? "" : "  MISSED");
    return met;
}

int main(int count, char **arguments) {
    bool met = true;
    for (int i = 1; i < count; i++) met &= measure(arguments[i]);
    return met ? 0 : 1;
}
