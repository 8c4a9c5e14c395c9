#include "bench/run/misses/event_trial.h"

#include <errno.h>
#include <perfmon/pfmlib_perf_event.h>
#include <string.h>

event_trial event_trial_begin(void) {
    event_trial trial = {.machine = topology_of_this_machine(), .claim = cpu_claim_take()};
    trial.cpu = topology_cpu(trial.machine, trial.claim.cpu);
    cpu_set_t one;
    CPU_ZERO(&one);
    CPU_SET((size_t)trial.claim.cpu, &one);
    trial.moved = sched_getaffinity(0, sizeof trial.earlier_affinity, &trial.earlier_affinity) == 0 &&
                  sched_setaffinity(0, sizeof one, &one) == 0;
    return trial;
}

void event_trial_end(event_trial *trial) {
    if (trial->moved) sched_setaffinity(0, sizeof trial->earlier_affinity, &trial->earlier_affinity);
    cpu_claim_release(trial->claim);
    miss_loop_close(&trial->loop);
}

static bool is_generic(const struct perf_event_attr *event) {
    return event->type == PERF_TYPE_HARDWARE || event->type == PERF_TYPE_HW_CACHE;
}

/* Where cores differ, a generic event goes to the first kind's counters unless its upper half names others.
 */
static void aim_generic(const event_trial *trial, struct perf_event_attr *event) {
    enum { PMU_TYPE_SHIFT = 32 };
    if (trial->machine->pmus > 1 && is_generic(event) && event->config >> PMU_TYPE_SHIFT == 0)
        event->config |= (uint64_t)trial->cpu.pmu_type << PMU_TYPE_SHIFT;
}

/* Counting in user mode only needs no privilege. */
struct perf_event_attr event_trial_encode(const event_trial *trial, const cache_event *event) {
    struct perf_event_attr encoded = {.size = sizeof encoded,
                                      .type = event->type,
                                      .config = event->config,
                                      .exclude_kernel = 1,
                                      .exclude_hv = 1};
    if (event->type == PERF_TYPE_RAW && trial->cpu.pmu[0]) encoded.type = trial->cpu.pmu_type;
    aim_generic(trial, &encoded);
    return encoded;
}

bool event_trial_encode_named(const event_trial *trial, const char *name, struct perf_event_attr *event,
                              gc_error *error) {
    *event = (struct perf_event_attr){.size = sizeof *event};
    pfm_perf_encode_arg_t request = {.attr = event, .size = sizeof request};
    int outcome = pfm_initialize();
    if (outcome == PFM_SUCCESS)
        outcome = pfm_get_os_event_encoding(name, PFM_PLM3, PFM_OS_PERF_EVENT_EXT, &request);
    aim_generic(trial, event);
    if (outcome == PFM_SUCCESS) return true;
    return GC_FAIL(error, GC_ERROR_INPUT, "libpfm4 does not know the event '%.200s' (%s); %s", name,
                   pfm_strerror(outcome),
                   family_forced() ? "with LIBPFM_FORCE_PMU set it knows only that processor's"
                                   : "try names such as task-clock, page-faults or cycles");
}

/* These open without complaint, and would read 0. */
static bool can_ever_count(const event_trial *trial, const struct perf_event_attr *event, gc_error *reason) {
    enum { DUMMY = 9, BPF_OUTPUT = 10, CGROUP_SWITCHES = 11 }; /* older headers lack them */
    const uint64_t software = event->type == PERF_TYPE_SOFTWARE ? event->config : UINT64_MAX;
    if (software == DUMMY || software == BPF_OUTPUT)
        return GC_FAIL(reason, GC_ERROR_INPUT, "it is a placeholder that counts nothing");
    if (event->exclude_kernel &&
        (software == PERF_COUNT_SW_CONTEXT_SWITCHES || software == CGROUP_SWITCHES ||
         software == PERF_COUNT_SW_CPU_MIGRATIONS || event->type == PERF_TYPE_TRACEPOINT))
        return GC_FAIL(reason, GC_ERROR_INPUT,
                       "it happens in the kernel, and only user mode is counted; add :u:k to its name, which "
                       "needs kernel.perf_event_paranoid at 1 or less, or see a record's preemptions");
    const topology *machine = trial->machine;
    for (const cpu_facts *other = machine->cpus; other < machine->cpus + machine->count; other++)
        if (other->pmu[0] && other->pmu_type == event->type && other->pmu_type != trial->cpu.pmu_type)
            return GC_FAIL(
                reason, GC_ERROR_INPUT,
                "it is an event of the %s cores, and the workers run on a %s core; taskset chooses",
                other->pmu, trial->cpu.pmu);
    return true;
}

static bool opens_alone(const struct perf_event_attr *event) {
    counter_group group;
    const bool opened = counter_group_open(&group, &(counter_list){1, {*event}});
    if (opened) counter_group_close(&group);
    return opened;
}

static bool refuse_crowd(const counter_list *list, gc_error *reason) {
    if (list->count == 1) return GC_FAIL(reason, GC_ERROR_INPUT, "other programs are using the counters");
    return GC_FAIL(
        reason, GC_ERROR_INPUT,
        "too many events: the processor has no free counter for it beside the %zu before it, which "
        "include those of --cache; count fewer at a time",
        list->count - 1);
}

static bool explain_refusal(const counter_list *list, int cause, gc_error *reason) {
    /* The kernel gives one error for a wrong event and for a group that is too large. */
    if (list->count > 1 && opens_alone(&list->events[list->count - 1])) return refuse_crowd(list, reason);
    const char *text = strerror(cause);
    if (cause == ENOENT || cause == ENODEV || cause == EOPNOTSUPP)
        text = "this processor or virtual machine has no such counter";
    if (cause == EINVAL) text = "the kernel cannot count it for one thread on this processor";
    if (cause == EACCES || cause == EPERM)
        text =
            list->events[list->count - 1].exclude_kernel
                ? "not permitted; kernel.perf_event_paranoid must be 2 or less, and a container must allow "
                  "perf_event_open"
                : "not permitted; to count in the kernel, kernel.perf_event_paranoid must be 1 or less";
    return GC_FAIL(reason, GC_ERROR_INPUT, "%s", text);
}

static bool count_last(event_trial *trial, const counter_list *list, bool must_miss, uint64_t *count,
                       gc_error *reason) {
    counter_group group;
    if (!counter_group_open(&group, list)) return explain_refusal(list, errno, reason);
    const bool can_miss =
        !must_miss || trial->loop.memory || miss_loop_open(&trial->loop, trial->cpu.last_level_bytes) ||
        GC_FAIL(reason, GC_ERROR_INPUT, "no memory to try the counter with: %s", strerror(errno));
    counter_values before, after;
    counter_group_read(&group, &before);
    if (must_miss) miss_loop_run(&trial->loop);
    const bool whole = counter_group_read(&group, &after);
    counter_group_close(&group);
    *count = after.counts[list->count - 1] - before.counts[list->count - 1];
    return can_miss && (whole || refuse_crowd(list, reason));
}

/* Some virtual machines open every hardware event and count none. A rare event may rightly be 0, so
 * instructions stand in for it. */
static bool hardware_counts_at_all(event_trial *trial, gc_error *reason) {
    const cache_event instructions = {"instructions", PERF_TYPE_HARDWARE, PERF_COUNT_HW_INSTRUCTIONS};
    const counter_list list = {1, {event_trial_encode(trial, &instructions)}};
    uint64_t count = 0;
    return !count_last(trial, &list, false, &count, reason) || count > 0 ||
           GC_FAIL(reason, GC_ERROR_INPUT, "this machine's hardware counters stay at 0");
}

bool event_trial_counts(event_trial *trial, const counter_list *list, bool must_miss, gc_error *reason) {
    const struct perf_event_attr *event = &list->events[list->count - 1];
    uint64_t count = 0;
    if (!can_ever_count(trial, event, reason) || !count_last(trial, list, must_miss, &count, reason))
        return false;
    /* Far below the half that must miss, and far above what stray misses come to. */
    if (must_miss)
        return count >= MISS_LOOP_ACCESSES / 64 ||
               GC_FAIL(reason, GC_ERROR_INPUT, "the counter stays at or near 0 on a loop that must miss");
    const bool is_hardware =
        is_generic(event) || event->type == PERF_TYPE_RAW || event->type >= PERF_TYPE_MAX;
    return count > 0 || !is_hardware || hardware_counts_at_all(trial, reason);
}
