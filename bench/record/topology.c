#include "bench/record/topology.h"

#include "bench/support/memory.h"
#include "bench/support/text.h"
#include "bench/support/units.h"

#include <dirent.h>
#include <sched.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define NO_KIND SIZE_MAX

typedef struct line {
    char text[4096];
} line;

/* The first line, or nothing. */
static line read_line(const char *folder, const char *name) {
    line first = {""};
    char *path = text_format("%s/%s", folder, name);
    FILE *file = fopen(path, "re");
    free(path);
    if (!file) return first;
    if (!fgets(first.text, sizeof first.text, file)) first.text[0] = '\0';
    fclose(file);
    first.text[strcspn(first.text, "\n")] = '\0';
    return first;
}

static uint64_t read_number(const char *folder, const char *name) {
    return strtoull(read_line(folder, name).text, NULL, 10);
}

/* Such as "0-3,8". */
static cpu_set_t read_cpu_list(const char *folder, const char *name) {
    cpu_set_t set;
    CPU_ZERO(&set);
    line list = read_line(folder, name);
    for (char *next = list.text; *next >= '0' && *next <= '9'; next += *next == ',') {
        const size_t first = strtoul(next, &next, 10),
                     last = *next == '-' ? strtoul(next + 1, &next, 10) : first;
        for (size_t cpu = first; cpu <= last && cpu < CPU_SETSIZE; cpu++) CPU_SET(cpu, &set);
    }
    return set;
}

static void read_caches(const char *cpu_folder, cpu_facts *facts) {
    uint64_t last_level = 1;
    for (unsigned index = 0;; index++) {
        char *folder = text_format("%s/cache/index%u", cpu_folder, index);
        const uint64_t level = read_number(folder, "level"), bytes = read_number(folder, "size") * 1024;
        const bool holds_data = strcmp(read_line(folder, "type").text, "Instruction") != 0;
        free(folder);
        if (level == 0) return;
        if (holds_data && level == 1) facts->l1d_bytes = bytes;
        if (!holds_data || level <= last_level) continue;
        last_level = level;
        facts->last_level_bytes = bytes;
    }
}

static cpu_facts read_cpu(const char *cpus_folder, size_t cpu) {
    char *folder = text_format("%s/cpu%zu", cpus_folder, cpu);
    const line siblings = read_line(folder, "topology/thread_siblings_list");
    cpu_facts facts = {.online = true,
                       .core = siblings.text[0] ? strtoul(siblings.text, NULL, 10) : cpu,
                       .kind = NO_KIND,
                       .capacity = read_number(folder, "cpu_capacity"),
                       .top_khz = read_number(folder, "cpufreq/cpuinfo_max_freq")};
    read_caches(folder, &facts);
    free(folder);
    return facts;
}

/* A core's counters are called "cpu", or list the CPUs that have them. Other devices do neither. */
static void read_pmu(topology *machine, const char *devices, const char *name) {
    char *folder = text_format("%s/%s", devices, name);
    const cpu_set_t listed = read_cpu_list(folder, "cpus");
    const bool is_everywhere = strcmp(name, "cpu") == 0;
    if (is_everywhere || CPU_COUNT(&listed) > 0) {
        const uint32_t type = (uint32_t)read_number(folder, "type");
        const line design = read_line(folder, "caps/pmu_name");
        machine->pmus++;
        for (size_t cpu = 0; cpu < machine->count; cpu++) {
            if (!is_everywhere && !CPU_ISSET(cpu, &listed)) continue;
            cpu_facts *facts = &machine->cpus[cpu];
            snprintf(facts->pmu, sizeof facts->pmu, "%.63s", name);
            snprintf(facts->pmu_design, sizeof facts->pmu_design, "%.63s", design.text);
            facts->pmu_type = type;
        }
    }
    free(folder);
}

static void read_pmus(topology *machine) {
    char *devices = text_format("%s/bus/event_source/devices", machine->sys);
    DIR *folder = opendir(devices);
    for (const struct dirent *entry; folder && (entry = readdir(folder));)
        read_pmu(machine, devices, entry->d_name);
    if (folder) closedir(folder);
    free(devices);
}

/* A virtual machine may give no speeds, and then only the counters' name tells Intel's small cores. */
static bool is_faster(const cpu_facts *a, const cpu_facts *b) {
    const bool a_is_small = strcmp(a->pmu, "cpu_atom") == 0, b_is_small = strcmp(b->pmu, "cpu_atom") == 0;
    if (a_is_small != b_is_small) return b_is_small;
    if (a->capacity != b->capacity) return a->capacity > b->capacity;
    return a->top_khz != b->top_khz ? a->top_khz > b->top_khz : a->last_level_bytes > b->last_level_bytes;
}

/* Within a fifth: the best cores of one design are allowed a few hundred MHz more than the rest. */
static bool is_close(uint64_t a, uint64_t b) {
    return 5 * a >= 4 * b && 5 * b >= 4 * a;
}

static bool are_alike(const cpu_facts *a, const cpu_facts *b) {
    return strcmp(a->pmu, b->pmu) == 0 && a->last_level_bytes == b->last_level_bytes &&
           is_close(a->capacity, b->capacity) && is_close(a->top_khz, b->top_khz);
}

cpu_facts topology_fastest(const topology *machine, size_t kind) {
    cpu_facts best = {0};
    for (const cpu_facts *each = machine->cpus; each < machine->cpus + machine->count; each++)
        if (each->online && each->kind == kind && (!best.online || is_faster(each, &best))) best = *each;
    return best;
}

static void sort_into_kinds(topology *machine) {
    for (cpu_facts leader; (leader = topology_fastest(machine, NO_KIND)).online; machine->kinds++)
        for (cpu_facts *each = machine->cpus; each < machine->cpus + machine->count; each++)
            if (each->kind == NO_KIND && are_alike(each, &leader)) each->kind = machine->kinds;
}

/* The file holds a time and its period, or "max" and the period. */
static size_t read_quota(const char *sys) {
    line quota = read_line(sys, "fs/cgroup/cpu.max");
    char *rest = NULL;
    const size_t time = strtoul(quota.text, &rest, 10), period = strtoul(rest, NULL, 10);
    if (time == 0 || period == 0) return 0;
    return time > period ? time / period : 1;
}

topology topology_read(const char *sys) {
    char *folder = text_format("%s/devices/system/cpu", sys);
    const cpu_set_t online = read_cpu_list(folder, "online");
    topology machine = {.sys = text_copy(sys), .count = 1, .quota_cpus = read_quota(sys)};
    for (size_t cpu = 0; cpu < CPU_SETSIZE; cpu++)
        if (CPU_ISSET(cpu, &online)) machine.count = cpu + 1;
    machine.cpus = memory_zeroed(machine.count, sizeof *machine.cpus);
    for (size_t cpu = 0; cpu < machine.count; cpu++)
        if (CPU_ISSET(cpu, &online)) machine.cpus[cpu] = read_cpu(folder, cpu);
    free(folder);
    read_pmus(&machine);
    sort_into_kinds(&machine);
    return machine;
}

void topology_free(topology *machine) {
    free(machine->sys);
    free(machine->cpus);
    *machine = (topology){0};
}

const topology *topology_of_this_machine(void) {
    static topology machine;
    if (!machine.cpus) machine = topology_read("/sys");
    return &machine;
}

cpu_facts topology_cpu(const topology *machine, int cpu) {
    const bool is_listed = cpu >= 0 && (size_t)cpu < machine->count && machine->cpus[cpu].online;
    return is_listed ? machine->cpus[cpu] : (cpu_facts){.core = (size_t)cpu};
}

char *topology_kind_name(const topology *machine, size_t kind) {
    if (machine->kinds <= 1) return NULL;
    const cpu_facts fastest = topology_fastest(machine, kind);
    text_list parts = {0};
    if (machine->pmus > 1) text_list_add(&parts, "%s", fastest.pmu);
    if (fastest.top_khz)
        text_list_add(&parts, "%.1f GHz", (double)fastest.top_khz / 1e6);
    else if (fastest.capacity)
        text_list_add(&parts, "capacity %s", units_count(fastest.capacity).text);
    if (fastest.last_level_bytes)
        text_list_add(&parts, "%s cache", units_bytes(fastest.last_level_bytes).text);
    char *name = text_list_join(&parts, ", ");
    text_list_free(&parts);
    return name;
}
