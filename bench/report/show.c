#include "bench/report/show.h"

#include "bench/run/subject/heap_size.h"
#include "bench/support/units.h"
#include "workloads/io/count_text.h"

#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const shown UNKNOWN = {"-"};

__attribute__((format(printf, 1, 2))) static shown formatted(const char *format, ...) {
    shown result;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(result.text, sizeof result.text, format, arguments);
    va_end(arguments);
    return result;
}

static uint64_t whole(double figure) {
    return figure >= 0 && figure < 0x1p63 ? (uint64_t)llround(figure) : GC_NOT_MEASURED;
}

shown show_time(double figure) {
    return formatted("%s", units_duration(whole(figure)).text);
}

shown show_pause(double figure) {
    return figure == 0 ? formatted("none") : show_time(figure);
}

shown show_bytes(double figure) {
    return formatted("%s", units_bytes(whole(figure)).text);
}

shown show_number(double figure) {
    return formatted("%s", units_number(figure).text);
}

shown show_count(double figure) {
    return formatted("%s", units_count(whole(figure)).text);
}

shown show_amount(double figure) {
    return figure < 1000 ? show_count(figure) : show_number(figure);
}

shown show_ratio(double figure) {
    if (figure >= 0.0995 && figure < 99.95) return formatted("%.*f", figure < 9.995 ? 2 : 1, figure);
    return formatted("%s", units_ratio(figure).text);
}

shown show_percent(double figure) {
    if (figure >= 9.995) return formatted("%s%%", units_ratio(100 * figure).text);
    const bool near_an_end = (figure > 0 && figure < 0.0995) || (figure > 0.99 && figure < 1);
    return isnan(figure) ? UNKNOWN : formatted("%.*f%%", near_an_end ? 1 : 0, 100 * figure);
}

shown show_multiple(double figure) {
    return isnan(figure) ? UNKNOWN : formatted("%sx", units_ratio(figure).text);
}

shown show_interval(estimate figure, show_function *show) {
    if (!estimate_has_interval(figure)) return UNKNOWN;
    shown low = show(figure.low), high = show(figure.high);
    char *unit = strchr(low.text, ' ');
    if (unit && text_same(unit, strchr(high.text, ' '))) *unit = '\0';
    return formatted("%s to %s", low.text, high.text);
}

shown show_estimate(estimate figure, show_function *show) {
    if (!estimate_has_interval(figure) || (figure.low == 1 && figure.high == 1)) return show(figure.value);
    return formatted("%s (%s)", show(figure.value).text, show_interval(figure, show).text);
}

shown show_pause_estimate(estimate figure) {
    return figure.value == 0 ? show_pause(0) : show_estimate(figure, show_time);
}

shown show_heap(uint64_t heap_bytes, double multiple) {
    const shown size = show_bytes(summary_figure(heap_bytes));
    return isnan(multiple) ? size : formatted("%s (%s)", size.text, show_multiple(multiple).text);
}

shown show_reference_heap(const summary_workload *workload) {
    if (workload->reference_auto) return formatted("%s", heap_key_of_record(workload->reference_auto).text);
    return show_heap(workload->reference_heap_bytes, workload->reference_multiple);
}

shown show_cell_heap(const summary_cell *cell) {
    if (cell->heap_auto) {
        const heap_key asked = heap_key_of_record(cell->first);
        if (cell->heap_bytes == GC_NOT_MEASURED) return formatted("%s", asked.text);
        return formatted("%s → %s", asked.text, show_heap(cell->heap_bytes, cell->heap_multiple).text);
    }
    if (!cell->collector->ranked) return formatted("no limit (%s)", show_multiple(cell->heap_multiple).text);
    return formatted("%s%s", show_heap(cell->heap_bytes, cell->heap_multiple).text,
                     cell->heap_raised ? " raised" : "");
}

shown show_reference_heaps(const overview *view) {
    double least = NAN, most = NAN;
    for (size_t i = 0; i < view->workload_count; i++) {
        least = fmin(least, view->workloads[i].reference_multiple);
        most = fmax(most, view->workloads[i].reference_multiple);
    }
    if (isnan(least) && view->workload_count > 0) return show_reference_heap(view->workloads);
    return least < most ? formatted("%s to %s", show_multiple(least).text, show_multiple(most).text)
                        : show_multiple(least);
}

shown show_threads(uint64_t threads, uint64_t processors) {
    return formatted("%s thread%s on %s processor%s", units_count(threads).text, plural(threads),
                     units_count(processors).text, plural(processors));
}

char *show_failure(run_status status, const char *reason) {
    static const char *const usual[] = {
        [RUN_OK] = "it has no timed run",
        [RUN_OUT_OF_MEMORY] = "what it had to keep did not fit in the heap",
        [RUN_UNSUPPORTED] = "the workload needs an ability that the collector lacks",
        [RUN_WRONG_RESULT] = "its checksum is not the expected one",
        [RUN_CRASHED] = "the worker ended without a result",
        [RUN_TIMEOUT] = "it ran past the time limit",
    };
    return text_format("%s: %s", status_words(status), reason && *reason ? reason : usual[status]);
}

char *show_list(const text_list *items, size_t most) {
    if (items->count <= 1) return text_copy(items->count ? items->items[0] : "");
    const text_list head = {items->items, items->count > most ? most : items->count - 1};
    char *start = text_list_join(&head, ", ");
    char *all = items->count > most ? text_format("%s and %zu more", start, items->count - most)
                                    : text_format("%s and %s", start, items->items[head.count]);
    free(start);
    return all;
}
