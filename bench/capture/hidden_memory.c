#include "bench/capture/hidden_memory.h"

#include "bench/support/clock.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { NEWS_RATIO = 8, REST_PER_LOOK = 20, LINE_BYTES = PATH_MAX + 128 };

static FILE *open_proc(pid_t pid, const char *name) {
    char path[64];
    snprintf(path, sizeof path, "/proc/%d/%s", pid, name);
    return fopen(path, "re");
}

static uint64_t resident_bytes(pid_t pid) {
    char line[LINE_BYTES];
    FILE *file = open_proc(pid, "statm");
    if (!file) return 0;
    const char *second = fgets(line, sizeof line, file) ? strchr(line, ' ') : NULL;
    fclose(file);
    return second ? (uint64_t)strtoull(second, NULL, 10) * (uint64_t)getpagesize() : 0;
}

/* The line of smaps that counts for the mapping that `heading` begins, or null. Pages of files, of the main
 * stack and of System V segments are no heap. */
static const char *counted_field(const char *heading, const channel_findings *found) {
    const uintptr_t start = strtoull(heading, NULL, 16);
    if (start >= found->own_start && start < found->own_end) return NULL;
    if (strstr(heading, " /memfd:") || strstr(heading, " /dev/zero")) return "Rss:";
    return strchr(heading, '/') || strstr(heading, "[stack]") ? NULL : "Anonymous:";
}

static uint64_t bytes_outside(const capture_channel *channel) {
    char line[LINE_BYTES];
    FILE *file = open_proc(channel->program, "smaps");
    if (!file) return 0;
    uint64_t bytes = 0;
    const char *field = NULL;
    while (fgets(line, sizeof line, file)) {
        if (line[strspn(line, "0123456789abcdef")] == '-')
            field = counted_field(line, &channel->findings);
        else if (field && strncmp(line, field, strlen(field)) == 0)
            bytes += strtoull(line + strlen(field), NULL, 10) * 1024;
    }
    fclose(file);
    return bytes;
}

bool hidden_memory_look(hidden_memory *watch, const capture_channel *channel) {
    if (clock_now_ns() < watch->next_look_ns) return false;
    const uint64_t start_ns = clock_read_ns(CLOCK_THREAD_CPUTIME_ID),
                   resident = resident_bytes(channel->program);
    const uint64_t last = watch->resident_bytes, change = resident > last ? resident - last : last - resident;
    if (resident < HIDDEN_MEMORY_LEAST_BYTES || change < last / NEWS_RATIO) return true;
    const uint64_t outside = bytes_outside(channel);
    if (outside > watch->peak_bytes) watch->peak_bytes = outside;
    watch->resident_bytes = resident;
    watch->next_look_ns =
        clock_now_ns() + (clock_read_ns(CLOCK_THREAD_CPUTIME_ID) - start_ns) * REST_PER_LOOK;
    return true;
}
