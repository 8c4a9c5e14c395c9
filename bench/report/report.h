/* A summary, written out for people and for scripts. */
#ifndef BENCH_REPORT_REPORT_H
#define BENCH_REPORT_REPORT_H

#include "bench/analysis/summary.h"
#include "bench/command.h"

#include <stdio.h>

/* A table for each workload, then the findings. */
void report_print_table(const summary *results, FILE *stream);

/* Writes summary.csv, summary.json, plots/ and report.html, making `directory` if need be. Without gnuplot
 * it writes all but the pictures, warns of what to install, and succeeds. A failure leaves an earlier report
 * as it was. */
bool report_write(const summary *results, const char *directory, gc_error *error);

/* All that `gclab report` does: loads the folders, prints the table, the warnings and where the report is,
 * and writes it. Prints its own errors. The statuses of the runs do not enter its result. */
exit_status report_folders(const char *const *directories, size_t count, const char *output_directory);

#endif
