/* What the system says of the running case's memory. */
#ifndef GC_TESTS_PROCESS_SIZE_H
#define GC_TESTS_PROCESS_SIZE_H

#include "suite.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static inline size_t page_faults(void) {
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_SELF, &usage) == 0);
    return (size_t)(usage.ru_minflt + usage.ru_majflt);
}

typedef enum process_size { MAPPED, RESIDENT } process_size;

static inline size_t process_bytes(process_size which) {
    char line[256], *next = line;
    FILE *file = fopen("/proc/self/statm", "r");
    EXPECT(file && fgets(line, sizeof line, file));
    fclose(file);
    const size_t mapped = strtoull(next, &next, 10), resident = strtoull(next, NULL, 10);
    return (which == MAPPED ? mapped : resident) * (size_t)sysconf(_SC_PAGESIZE);
}

#endif
