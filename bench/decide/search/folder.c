#include "bench/decide/search/folder.h"

#include "bench/analysis/doubts.h"
#include "bench/compare/storage/folder.h"
#include "bench/decide/search/variants.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>

const char *search_stage_name(search_stage which) {
    static const char *const names[] = {[SEARCH_SCREENING] = SCREENING_FOLDER,
                                        [SEARCH_TUNING] = "tuning",
                                        [SEARCH_FINE_TUNING] = "fine-tuning",
                                        [SEARCH_FINAL] = "final"};
    return names[which];
}

char *search_stage_folder(const char *search_folder, search_stage which) {
    return which == SEARCH_FINAL ? text_copy(search_folder)
                                 : text_format("%s/%s", search_folder, search_stage_name(which));
}

bool search_stage_evidence(const char *search_folder, search_stage which, summary *known, gc_error *error) {
    text_list paths = {0};
    text_list_add(&paths, "%s/%s", search_folder, search_stage_name(which));
    bool loaded = summary_load((const char *const *)paths.items, paths.count, known, error);
    /* Each folder that lacks runs has one sentence, so this stops at the first stage that is whole. */
    while (loaded && known->missing.count == paths.count && which-- > SEARCH_SCREENING) {
        if (!folder_has(search_folder, search_stage_name(which))) continue;
        text_list_add(&paths, "%s/%s", search_folder, search_stage_name(which));
        summary_free(known);
        loaded = summary_load((const char *const *)paths.items, paths.count, known, error);
    }
    text_list_free(&paths);
    return loaded;
}

static char *explain_loss(const advice *earlier, const summary_cell *cell, search_stage which) {
    const point *reclaiming = advice_best_reclaiming(earlier);
    const summary_cell *leader =
        (reclaiming && reclaiming->cell != cell ? reclaiming : earlier->fitting)->cell;
    const double ratio = cores_time_ratio(earlier->cores, cell, leader).value;
    if (!(ratio > 1))
        return text_format("it met these limits in the %s, in a heap of %s, and may be the better choice; it "
                           "was no finalist, as the search had other limits or too little time",
                           search_stage_name(which), units_bytes(cell->heap_bytes).text);
    return text_format("dropped after %s: it took %s times as long as %s, in a heap of %s",
                       search_stage_name(which), units_digits(ratio, 3).text, leader->collector->name,
                       units_bytes(cell->heap_bytes).text);
}

/* Of a collector's settings that all fail, the one that comes nearest speaks for it. */
static const rejection *nearest_miss(const advice *earlier, const char *name) {
    const rejection *nearest = NULL;
    for (size_t i = 0; i < earlier->rejected_count; i++) {
        const rejection *each = &earlier->rejected[i];
        if (variants_are_kin(each->collector, name) && (!nearest || each->excess < nearest->excess))
            nearest = each;
    }
    return nearest;
}

static bool rule_out(advice *given, const advice *earlier, const char *name, search_stage which) {
    for (size_t i = 0; i < earlier->fitting_count; i++) {
        const summary_cell *cell = earlier->fitting[i].cell;
        if (!variants_are_kin(cell->collector->name, name)) continue;
        advice_reject(given, (rejection){text_copy(cell->collector->name), OBSTACLE_SLOWER,
                                         explain_loss(earlier, cell, which), 1});
        return true;
    }
    const rejection *miss = nearest_miss(earlier, name);
    if (miss)
        advice_reject(given, (rejection){text_copy(miss->collector), miss->obstacle, text_copy(miss->reason),
                                         miss->excess});
    return miss != NULL;
}

static void add_dropped_after(const char *folder, search_stage which, advice *given) {
    summary results;
    gc_error absent;
    if (!search_stage_evidence(folder, which, &results, &absent)) return;
    advice earlier = advice_for(results.workloads, given->wanted);
    text_list untried = {0};
    for (size_t i = 0; i < given->untried.count; i++)
        if (!rule_out(given, &earlier, given->untried.items[i], which))
            text_list_add(&untried, "%s", given->untried.items[i]);
    text_list_free(&given->untried);
    given->untried = untried;
    advice_free(&earlier);
    summary_free(&results);
}

void search_add_dropped(const char *folder, advice *given) {
    for (search_stage which = SEARCH_FINAL; which-- > SEARCH_SCREENING && given->untried.count > 0;)
        add_dropped_after(folder, which, given);
}
