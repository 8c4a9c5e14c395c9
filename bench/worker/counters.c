#include "bench/worker/counters.h"

#include <errno.h>
#include <sys/ioctl.h>
#include <sys/mman.h>
#include <unistd.h>

static bool add_event(counter_group *group, struct perf_event_attr event) {
    const bool leads = group->count == 0;
    event.disabled = leads;
    event.read_format = PERF_FORMAT_GROUP | PERF_FORMAT_TOTAL_TIME_ENABLED | PERF_FORMAT_TOTAL_TIME_RUNNING;
    const int descriptor =
        perf_event_open(&event, 0, -1, leads ? -1 : group->descriptors[0], PERF_FLAG_FD_CLOEXEC);
    if (descriptor < 0) return false;
    group->descriptors[group->count++] = descriptor;
    return true;
}

#if defined(__x86_64__)
enum { HAS_RDPMC = true };

/* The fence keeps the misses of earlier loads on their own side of the edge. */
static uint64_t read_register(uint32_t index) {
    __asm__ volatile("lfence" ::: "memory");
    return __builtin_ia32_rdpmc((int)index);
}
#else
enum { HAS_RDPMC = false };

static uint64_t read_register(uint32_t index) {
    (void)index;
    return 0;
}
#endif

static bool read_pages(const counter_group *group, counter_values *values) {
    for (size_t i = 0; i < group->count; i++)
        if (!group->pages[i] || !counter_page_read(group->pages[i], read_register, &values->counts[i]))
            return false;
    return true;
}

static void unmap_pages(counter_group *group) {
    for (size_t i = 0; i < group->count; i++) {
        if (group->pages[i]) munmap(group->pages[i], sizeof(counter_page));
        group->pages[i] = NULL;
    }
}

/* They are kept only if what they give lies between two readings of the kernel's. */
static void map_pages(counter_group *group) {
    for (size_t i = 0; i < group->count; i++) {
        void *page = mmap(NULL, sizeof(counter_page), PROT_READ, MAP_SHARED, group->descriptors[i], 0);
        group->pages[i] = page == MAP_FAILED ? NULL : page;
    }
    counter_values before = {0}, between = {0}, after = {0};
    bool agree = counter_group_read(group, &before) && read_pages(group, &between) &&
                 counter_group_read(group, &after);
    for (size_t i = 0; agree && i < group->count; i++)
        agree = before.counts[i] <= between.counts[i] && between.counts[i] <= after.counts[i];
    if (!agree) unmap_pages(group);
}

bool counter_group_open(counter_group *group, const counter_list *list) {
    *group = (counter_group){0};
    bool opened = true;
    for (size_t i = 0; opened && i < list->count; i++) opened = add_event(group, list->events[i]);
    if (opened && (group->count == 0 || ioctl(group->descriptors[0], PERF_EVENT_IOC_ENABLE, 0) == 0)) {
        if (HAS_RDPMC) map_pages(group);
        return true;
    }
    const int cause = errno;
    counter_group_close(group);
    errno = cause;
    return false;
}

bool counter_group_read(const counter_group *group, counter_values *values) {
    struct {
        uint64_t count, enabled_ns, running_ns;
        counter_values values;
    } reading = {0};
    const bool whole = group->count == 0 || read(group->descriptors[0], &reading, sizeof reading) > 0;
    *values = reading.values;
    return whole && reading.running_ns == reading.enabled_ns;
}

void counter_group_glance(const counter_group *group, counter_values *values) {
    if (!read_pages(group, values)) counter_group_read(group, values);
}

/* The least of many, so that the correction never takes away what the program did. */
counter_values counter_group_glance_cost(const counter_group *group) {
    enum { TRIES = 64 };
    counter_values least = {0}, before = {0}, after = {0};
    for (int tried = 0; tried < TRIES; tried++) {
        counter_group_glance(group, &before);
        counter_group_glance(group, &after);
        for (size_t i = 0; i < group->count; i++) {
            const uint64_t cost = after.counts[i] - before.counts[i];
            if (tried == 0 || cost < least.counts[i]) least.counts[i] = cost;
        }
    }
    return least;
}

void counter_group_close(counter_group *group) {
    unmap_pages(group);
    while (group->count > 0) close(group->descriptors[--group->count]);
}
