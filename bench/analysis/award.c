#include "bench/analysis/award.h"

#include <math.h>

/* Pairs on different workloads need not agree on an order, so this only proposes a winner. Of those that
 * finish in the same heaps, it is the one that uses least of them. */
static const standing *propose(const overview *view, aspect which) {
    const standing *best = NULL;
    FOR_EACH_IN (each, view->standings, view->contender_count) {
        if (!estimate_is_known(each->figures[which])) continue;
        if (!best) best = each;
        const double ratio = overview_pair(view, which, each, best).face_value;
        if (ratio < 1 || (ratio == 1 && which == ASPECT_MEMORY && each->footprint < best->footprint))
            best = each;
    }
    return best;
}

award award_of(const overview *view, aspect which) {
    award given = {LEAD_NONE, propose(view, which)};
    if (!given.winner) return given;
    given.lead = view->contender_count == 1 ? LEAD_UNOPPOSED : LEAD_REAL;
    double closest = NAN;
    FOR_EACH_IN (each, view->standings, view->contender_count) {
        if (each == given.winner) continue;
        const estimate ratio = overview_pair(view, which, each, given.winner).ratio;
        if (estimate_is_known(ratio) && !(ratio.value >= closest))
            closest = ratio.value, given.runner_up = each;
        const verdict found = estimate_verdict(ratio, 1);
        if (found == VERDICT_HIGHER) continue;
        text_list_add(&given.tied, "%s", each->collector->name);
        given.lead = found == VERDICT_UNTESTED && given.lead != LEAD_TIE ? LEAD_UNTESTED : LEAD_TIE;
    }
    return given;
}

void award_free(award *given) {
    text_list_free(&given->tied);
}
