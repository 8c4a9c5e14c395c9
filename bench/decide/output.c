#include "bench/decide/output.h"

#include "bench/report/escape.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdarg.h>
#include <stdlib.h>

void output_text(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    text = memory_require(vasprintf(&text, format, arguments) < 0 ? NULL : text);
    va_end(arguments);
    escape_terminal(stdout, text);
    free(text);
}

/* Near 1, a tenth of a percent can matter. */
static units_text finely(double ratio) {
    units_text shown = units_ratio(ratio);
    if (ratio >= 0.1 && ratio < 10) snprintf(shown.text, sizeof shown.text, "%.3f", ratio);
    return shown;
}

ratio_text output_ratio(estimate ratio) {
    ratio_text shown = {"-"};
    if (estimate_has_interval(ratio))
        snprintf(shown.text, sizeof shown.text, "%s [%s, %s]", finely(ratio.value).text,
                 finely(ratio.low).text, finely(ratio.high).text);
    else if (estimate_is_known(ratio))
        snprintf(shown.text, sizeof shown.text, "%s", finely(ratio.value).text);
    return shown;
}

void output_warnings(const text_list *warnings) {
    fflush(stdout);
    for (size_t i = 0; i < warnings->count; i++) message_warning("%s", warnings->items[i]);
}

void output_set_ratio(json_t *object, estimate ratio) {
    json_object_set_new(object, "ratio", json_from_real(ratio.value));
    json_object_set_new(object, "ratio_low", json_from_real(ratio.low));
    json_object_set_new(object, "ratio_high", json_from_real(ratio.high));
}

json_t *output_whole(double figure) {
    return figure < 0x1p63 ? json_from_count((uint64_t)llround(figure)) : json_null();
}
