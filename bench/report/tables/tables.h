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
table_maker fit_table;
table_maker cache_table;
table_maker event_table;

table overview_table(const overview *view);
/* Each collector's time over the fastest's, with a column for each of the workloads. */
table matrix_table(const summary *results, const summary_workload *workloads, size_t count);

#endif
