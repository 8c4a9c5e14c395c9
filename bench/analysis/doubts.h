/* Where the evidence on one workload is too thin to act on. The advice and the report both show this. */
#ifndef BENCH_ANALYSIS_DOUBTS_H
#define BENCH_ANALYSIS_DOUBTS_H

#include "bench/analysis/summary.h"

/* Sentences, which the caller frees. */
text_list doubts_about(const summary *results, const summary_workload *workload);

#endif
