#include "bench/decide/search/folder.h"

#include "bench/analysis/doubts.h"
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

static char *explain_loss(const advice *earlier, const summary_cell *cell, search_stage which) {
    const point *reclaiming = advice_best_reclaiming(earlier);
    const summary_cell *leader =
        (reclaiming && reclaiming->cell != cell ? reclaiming : earlier->fitting)->cell;
    return text_format("dropped after %s: its replay took %s times as long as that of %s, in a heap of %s",
                       search_stage_name(which), units_digits(summary_cpu_ratio(cell, leader).value, 3).text,
                       leader->collector->name, units_bytes(cell->heap_bytes).text);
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
    char *path = search_stage_folder(folder, which);
    summary results;
    gc_error absent;
    if (summary_load((const char *const[]){path}, 1, &results, &absent)) {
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
    free(path);
}

void search_add_dropped(const char *folder, advice *given) {
    for (search_stage which = SEARCH_FINAL; which-- > SEARCH_SCREENING && given->untried.count > 0;)
        add_dropped_after(folder, which, given);
}
