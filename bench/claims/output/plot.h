#ifndef BENCH_CLAIMS_OUTPUT_PLOT_H
#define BENCH_CLAIMS_OUTPUT_PLOT_H

#include "bench/claims/judging/ruling.h"
#include "bench/report/chart/chart.h"

/* 0xRRGGBB, by outcome. */
extern const unsigned outcome_colours[OUTCOMES];

/* A panel for each part that was tested: its rows' intervals, over the range in which it holds. */
chart plot_hearing(const hearing *heard);

#endif
