/* The files of one report, which replace an earlier report's together. Until then they have other names, and
 * a failure or a signal that ends gclab removes them. One edition is open at a time. */
#ifndef BENCH_REPORT_EDITION_H
#define BENCH_REPORT_EDITION_H

#include "bench/report/chart/gallery.h"
#include "workloads/io/atomic_file.h"

enum { EDITION_MAX_FILES = 3 };

typedef struct edition {
    const char *directory;
    gallery plots;
    atomic_file files[EDITION_MAX_FILES];
    size_t file_count;
} edition;

/* Makes `directory` if need be. The edition is to be closed in either case. */
bool edition_open(edition *files, const char *directory, gc_error *error);
void edition_close(edition *files);

/* A stream for DIRECTORY/NAME, or null. Publishing finds any error in writing it. */
FILE *edition_add(edition *files, const char *name, gc_error *error);

bool edition_publish(edition *files, gc_error *error);

#endif
