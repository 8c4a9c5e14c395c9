/* The choice of a CPU and of its counters, on a made-up sysfs of a processor with two kinds of core. */
#include "bench/run/misses/event_trial.h"
#include "bench/support/folders.h"
#include "bench/support/tests/harness.h"

#include <sys/wait.h>
#include <unistd.h>

#include <stdio.h>

enum { LARGE_TYPE = 4, SMALL_TYPE = 10 };

static gc_error error;

static void put(const char *folder, const char *name, const char *text) {
    char *path = text_format("%s/%s", folder, name), *slash = strrchr(path, '/');
    *slash = '\0';
    assert_true(folder_make(path, &error));
    *slash = '/';
    FILE *file = fopen(path, "we");
    fprintf(file, "%s\n", text);
    assert_int_equal(fclose(file), 0);
    free(path);
}

/* Two large cores of two threads each, one a little faster; CPU 4 is offline; 5 and 6 are small cores. */
static topology make_hybrid(const char *sys) {
    static const char *const siblings[] = {"0-1", "0-1", "2-3", "2-3", "4", "5", "6"};
    static const char *const speeds[] = {"5200000", "5200000", "5000000", "5000000",
                                         "0",       "4900000", "4900000"};
    put(sys, "devices/system/cpu/online", "0-3,5-6");
    for (size_t cpu = 0; cpu < 7; cpu++) {
        char *folder = text_format("%s/devices/system/cpu/cpu%zu", sys, cpu);
        put(folder, "topology/thread_siblings_list", siblings[cpu]);
        put(folder, "cpufreq/cpuinfo_max_freq", speeds[cpu]);
        put(folder, "cache/index0/level", "1");
        put(folder, "cache/index0/size", "48K");
        put(folder, "cache/index1/level", "1");
        put(folder, "cache/index1/type", "Instruction");
        put(folder, "cache/index1/size", "32K");
        put(folder, "cache/index2/level", "3");
        put(folder, "cache/index2/size", "30720K");
        free(folder);
    }
    put(sys, "bus/event_source/devices/cpu_core/cpus", "0-3");
    put(sys, "bus/event_source/devices/cpu_core/type", "4");
    put(sys, "bus/event_source/devices/cpu_atom/cpus", "5,6");
    put(sys, "bus/event_source/devices/cpu_atom/type", "10");
    put(sys, "bus/event_source/devices/uncore_imc_0/cpumask", "0");
    return topology_read(sys);
}

static cpu_set_t cpus_from(size_t first) {
    cpu_set_t set;
    CPU_ZERO(&set);
    for (size_t cpu = first; cpu < 7; cpu++)
        if (cpu != 4) CPU_SET(cpu, &set);
    return set;
}

static void cores_are_told_apart(void **state) {
    topology machine = make_hybrid(*state);
    assert_int_equal(machine.kinds, 2);
    assert_int_equal(machine.pmus, 2);
    const cpu_facts thread = topology_cpu(&machine, 3);
    assert_int_equal(thread.core, 2);
    assert_int_equal(thread.kind, 0);
    assert_int_equal(thread.l1d_bytes, 48 << 10);
    assert_int_equal(thread.last_level_bytes, 30 << 20);
    char *name = topology_kind_name(&machine, topology_cpu(&machine, 6).kind);
    assert_string_equal(name, "cpu_atom, 4.9 GHz, 30.0 MiB cache");
    free(name);
    topology_free(&machine);

    put(*state, "devices/system/cpu/online", "0-3");
    machine = topology_read(*state);
    assert_null(topology_kind_name(&machine, 0));
    topology_free(&machine);
    put(*state, "devices/system/cpu/cpu3/cache/index2/size", "98304K");
    machine = topology_read(*state);
    assert_int_equal(machine.kinds, 2);
    topology_free(&machine);
}

static void runs_take_whole_cores_first_and_never_an_unlike_one(void **state) {
    topology machine = make_hybrid(*state);
    const cpu_set_t all = cpus_from(0), small = cpus_from(5);
    cpu_claim claims[5];
    for (size_t i = 0; i < 2; i++) claims[i] = cpu_claim_among(&machine, &all);
    assert_int_equal(claims[0].cpu, 3);
    assert_int_equal(claims[1].cpu, 1);
    assert_false(cpu_claim_is_shared(claims[0]) || cpu_claim_is_shared(claims[1]));
    claims[2] = cpu_claim_among(&machine, &all);
    assert_int_equal(claims[2].cpu, 2);
    assert_true(cpu_claim_is_shared(claims[0]) && cpu_claim_is_shared(claims[2]));
    assert_false(cpu_claim_is_shared(claims[1]));
    for (size_t i = 3; i < 5; i++) claims[i] = cpu_claim_among(&machine, &all);
    assert_in_range(claims[4].cpu, 0, 3);
    assert_true(cpu_claim_is_shared(claims[4]));
    for (size_t i = 0; i < 5; i++) cpu_claim_release(claims[i]);

    claims[0] = cpu_claim_among(&machine, &small);
    assert_int_equal(claims[0].cpu, 6);
    cpu_claim_release(claims[0]);
    topology_free(&machine);
}

static processor_facts described(cpu_grant grant, const topology *machine, uint64_t threads) {
    processor_facts facts = {0};
    cpu_grant_describe(grant, machine, threads, &facts);
    free(facts.kind);
    facts.kind = NULL;
    return facts;
}

static void threads_get_distinct_like_cores_or_the_record_says_not(void **state) {
    topology machine = make_hybrid(*state);
    const cpu_set_t all = cpus_from(0);
    cpu_grant grant = cpu_grant_among(&machine, &all, 2);
    processor_facts facts = described(grant, &machine, 2);
    assert_true(facts.count == 2 && facts.cores == 2 && !facts.too_few && !facts.shared_core);
    cpu_grant_release(&grant);

    grant = cpu_grant_among(&machine, &all, 6);
    facts = described(grant, &machine, 6);
    assert_true(facts.count == 4 && facts.cores == 2 && facts.too_few && !facts.shared_core);
    cpu_grant_release(&grant);

    const cpu_claim other = cpu_claim_among(&machine, &all);
    grant = cpu_grant_among(&machine, &all, 4);
    facts = described(grant, &machine, 2);
    assert_true(facts.count == 2 && facts.cores == 1 && facts.too_few && !facts.shared_core);
    assert_false(cpu_claim_is_shared(other));
    cpu_grant_release(&grant);
    cpu_claim_release(other);
    topology_free(&machine);

    put(*state, "fs/cgroup/cpu.max", "150000 100000");
    machine = topology_read(*state);
    grant = cpu_grant_among(&machine, &all, 2);
    assert_int_equal(grant.count, 1);
    cpu_grant_release(&grant);
    topology_free(&machine);
}

static void a_run_waits_for_a_borrowed_core(void **state) {
    topology machine = make_hybrid(*state);
    put(*state, "devices/system/cpu/cpu5/power/control", "auto");
    const cpu_set_t small = cpus_from(5);
    int ready[2];
    assert_int_equal(pipe(ready), 0);
    const pid_t borrower = fork();
    if (borrower == 0) {
        const char count = (char)cpu_grant_among(&machine, &small, 2).count;
        if (write(ready[1], &count, 1) == 1) usleep(50000);
        _exit(0);
    }
    char count = 0;
    assert_int_equal(read(ready[0], &count, 1), 1);
    assert_int_equal(count, 2);
    cpu_grant grant = cpu_grant_among(&machine, &small, 1);
    assert_false(grant.claims[0].shared);
    assert_int_equal(waitpid(borrower, NULL, 0), borrower);
    cpu_grant_release(&grant);
    topology_free(&machine);
}

static void events_go_to_the_counters_of_the_workers_core(void **state) {
    topology machine = make_hybrid(*state);
    event_trial trial = {.machine = &machine, .cpu = topology_cpu(&machine, 6)};
    const level_events *level = &family_of(&trial.cpu, "")->last_level;
    assert_int_equal(event_trial_encode(&trial, &level->together).type, SMALL_TYPE);
    assert_int_equal(event_trial_encode(&trial, &level->reads).config, (uint64_t)SMALL_TYPE << 32 | 0x10002);

    const counter_list foreign = {1, {{.type = LARGE_TYPE, .config = 0x0151}}};
    assert_false(event_trial_counts(&trial, &foreign, false, &error));
    assert_has_text(error.message, "an event of the cpu_core cores, and the workers run on a cpu_atom core");
    topology_free(&machine);
}

/* Breakpoints are the scarce counters that a virtual machine has too. */
static void too_many_events_are_called_that(void **state) {
    (void)state;
    enum { ON_WRITE = 2 };
    static uint64_t watched[COUNTERS_MAX];
    event_trial trial = event_trial_begin();
    counter_list list = {0};
    for (bool counts = true; counts && list.count < COUNTERS_MAX;) {
        list.events[list.count] = (struct perf_event_attr){.size = sizeof(struct perf_event_attr),
                                                           .type = PERF_TYPE_BREAKPOINT,
                                                           .bp_type = ON_WRITE,
                                                           .bp_addr = (uintptr_t)&watched[list.count],
                                                           .bp_len = sizeof *watched,
                                                           .exclude_kernel = 1,
                                                           .exclude_hv = 1};
        list.count++;
        counts = event_trial_counts(&trial, &list, false, &error);
    }
    event_trial_end(&trial);
    if (list.count == 1 || list.count == COUNTERS_MAX) skip();
    assert_has_text(error.message, "too many events");
}

int main(void) {
    const struct CMUnitTest tests[] = {
        test_in_folder(cores_are_told_apart),
        test_in_folder(runs_take_whole_cores_first_and_never_an_unlike_one),
        test_in_folder(threads_get_distinct_like_cores_or_the_record_says_not),
        test_in_folder(a_run_waits_for_a_borrowed_core),
        test_in_folder(events_go_to_the_counters_of_the_workers_core),
        cmocka_unit_test(too_many_events_are_called_that),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
