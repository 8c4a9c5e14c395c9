/* The picture of every collector against every workload, with a tab for each aspect and one for pairs. */
#ifndef BENCH_REPORT_HTML_GRID_H
#define BENCH_REPORT_HTML_GRID_H

#include "bench/analysis/overview.h"
#include "bench/report/html/page.h"

void grid_write(page *sheet, const overview *view, const palette *looks);

#endif
