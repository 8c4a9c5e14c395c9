/* Where the evidence on one workload is too thin to act on. The advice and the report both show this. */
#ifndef BENCH_ANALYSIS_DOUBTS_H
#define BENCH_ANALYSIS_DOUBTS_H

#include "bench/analysis/summary.h"

/* A folder that has a folder of this name holds only the finalists of a search. */
#define SCREENING_FOLDER "screening"

/* All of the below, and which runs lack a collection. Sentences, which the caller frees. */
text_list doubts_about(const summary *results, const summary_workload *workload);

/* What the trace may not show of its program. */
void doubts_add_of_trace(text_list *doubts, const summary_workload *workload);

/* The collectors of this build that could be advised, and that have no run on the workload. */
text_list doubts_untried(const summary_workload *workload, bool with_manual);
void doubts_add_of_untried(text_list *doubts, const text_list *untried);

#endif
