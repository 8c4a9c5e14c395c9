/* Which collectors lead and trail, in sentences that claim no more than the noise allows. */
#ifndef BENCH_REPORT_PROSE_RANKINGS_H
#define BENCH_REPORT_PROSE_RANKINGS_H

#include "bench/analysis/overview.h"

/* A sentence counts the rest. */
enum { MOST_NAMED = 6 };

/* These four need two ranked collectors or more. */
void rankings_tell_speed(const overview *view, text_list *sentences);
void rankings_tell_wall_times(const overview *view, text_list *sentences);
void rankings_tell_pauses(const overview *view, text_list *sentences);
void rankings_tell_memory(const overview *view, text_list *sentences);
void rankings_tell_winners(const summary *results, const summary_workload *workloads, size_t count,
                           text_list *sentences);

#endif
