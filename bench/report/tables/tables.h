/* The tables behind the plots. */
#ifndef BENCH_REPORT_TABLES_TABLES_H
#define BENCH_REPORT_TABLES_TABLES_H

#include "bench/analysis/overview.h"
#include "bench/report/tables/table.h"

typedef table table_maker(const summary_workload *workload);

table_maker brief_table; /* narrow enough for a terminal */
table_maker time_table;
table_maker thread_table;  /* empty where every run had one */
table_maker mutator_table; /* each of several, at the reference heap */
table_maker pause_table;
table_maker cause_table;
table_maker latency_table;
table_maker work_table;
table_maker barrier_table;
table_maker fit_table;
table_maker cache_table;
table_maker event_table;

#define OVERVIEW_GUIDE                                                                                       \
    "Each mean is over the workloads that the collector finished, so compare only means that cover the "     \
    "same "                                                                                                  \
    "ones. The best is the fastest on each workload. A ratio to the baseline is over the workloads that "    \
    "both finished."

table overview_table(const overview *view);

#endif
