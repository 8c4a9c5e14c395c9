/* A chart as one gnuplot script that holds its data. */
#ifndef BENCH_REPORT_CHART_SCRIPT_H
#define BENCH_REPORT_CHART_SCRIPT_H

#include "bench/report/chart/marks.h"

/* The script writes NAME.svg in the folder where it is run. It fits the chart's axes. The caller frees the
 * marks. */
mark_list script_write(chart *plot, const char *name, FILE *stream);

#endif
