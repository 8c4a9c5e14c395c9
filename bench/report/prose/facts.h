/* What a page says beside its figures. A list has names and values by turns. The caller frees each result. */
#ifndef BENCH_REPORT_PROSE_FACTS_H
#define BENCH_REPORT_PROSE_FACTS_H

#include "bench/analysis/summary.h"

char *results_description(const summary *results);
char *workload_description(const summary_workload *workload);

text_list trace_facts_list(const json_t *description);
text_list machine_facts_list(const json_t *machine);
text_list collector_facts_list(const summary *results);
/* The report's terms and their meanings. */
text_list term_list(void);

#endif
