/* The summary for scripts. docs/report.md lists the keys. */
#ifndef BENCH_REPORT_EXPORT_H
#define BENCH_REPORT_EXPORT_H

#include "bench/analysis/summary.h"

#include <stdio.h>

void export_json(const summary *results, FILE *stream);
/* A row for each of the JSON's cells, and a column for each of their keys but `causes`. */
void export_csv(const summary *results, FILE *stream);

#endif
