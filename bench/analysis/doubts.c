#include "bench/analysis/doubts.h"

/* The shipped traces stay well below this, and their graphs are known to be the programs' own. */
static const double HIGH_ROOTED_SHARE = 0.25;

text_list doubts_about(const summary *results, const summary_workload *workload) {
    (void)results;
    text_list doubts = {0};
    const trace_facts *trace = &workload->first->trace;
    if (workload->first->trace_digest && trace->has_pointers && trace->rooted_share > HIGH_ROOTED_SHARE)
        text_list_add(&doubts,
                      "The trace does not show what keeps %.0f%% of the live objects alive (rooted_share), so "
                      "tracing them costs less than it would in the program.",
                      100 * trace->rooted_share);
    return doubts;
}
