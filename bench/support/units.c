#include "bench/support/units.h"

#include "workloads/io/count_text.h"

#include <gclab/heap.h>

#include <inttypes.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const units_text UNKNOWN = {"-"};

/* `units` ends with null. A whole quantity has no decimals in the first unit. */
static units_text scaled(double number, double step, const char *const *units, bool whole) {
    for (; fabs(number) >= 999.5 && units[1]; units++, whole = false) number /= step;
    const double size = fabs(number);
    const int decimals = whole || size >= 99.95 || size == 0 ? 0 : size >= 9.995 ? 1 : size >= 0.9995 ? 2 : 3;
    units_text shown;
    snprintf(shown.text, sizeof shown.text, "%.*f%s", decimals, number, *units);
    return shown;
}

units_text units_duration(uint64_t nanoseconds) {
    if (nanoseconds == GC_NOT_MEASURED) return UNKNOWN;
    const uint64_t seconds = (nanoseconds / (NS_PER_SECOND / 2) + 1) / 2, minutes = (seconds + 30) / 60;
    if (seconds < 100)
        return scaled((double)nanoseconds, 1000, (const char *const[]){" ns", " µs", " ms", " s", NULL},
                      true);
    units_text shown;
    if (seconds < 3600)
        snprintf(shown.text, sizeof shown.text, "%" PRIu64 " min %" PRIu64 " s", seconds / 60, seconds % 60);
    else
        snprintf(shown.text, sizeof shown.text, "%" PRIu64 " h %" PRIu64 " min", minutes / 60, minutes % 60);
    return shown;
}

units_text units_bytes(uint64_t bytes) {
    static const char *const units[] = {" B", " KiB", " MiB", " GiB", " TiB", " PiB", NULL};
    return bytes == GC_NOT_MEASURED ? UNKNOWN : scaled((double)bytes, 1024, units, true);
}

units_text units_count(uint64_t count) {
    if (count == GC_NOT_MEASURED) return UNKNOWN;
    units_text shown;
    snprintf(shown.text, sizeof shown.text, "%s", count_text_of(count).text);
    return shown;
}

units_text units_number(double number) {
    static const char *const units[] = {"", " k", " M", " G", " T", NULL};
    return isnan(number) ? UNKNOWN : scaled(number, 1000, units, false);
}

units_text units_digits(double number, int digits) {
    enum { MOST_DECIMALS = 12 };
    if (isnan(number)) return UNKNOWN;
    units_text shown;
    snprintf(shown.text, sizeof shown.text, "%.*e", digits - 1, fabs(number));
    const double size = strtod(shown.text, NULL);
    if (size >= 1e19) return number < 0 ? (units_text){"-∞"} : (units_text){"∞"};
    const int wanted = digits - 1 - (int)strtol(strchr(shown.text, 'e') + 1, NULL, 10);
    const int decimals = wanted < 0 ? 0 : wanted > MOST_DECIMALS ? MOST_DECIMALS : wanted;

    char plain[sizeof shown.text];
    size_t end = (size_t)snprintf(plain, sizeof plain, "%.*f", decimals, size);
    while (decimals > 0 && plain[end - 1] == '0') end--;
    if (plain[end - 1] == '.') end--;
    plain[end] = '\0';
    snprintf(shown.text, sizeof shown.text, "%s%.26s", number < 0 && strcmp(plain, "0") != 0 ? "-" : "",
             units_count(strtoull(plain, NULL, 10)).text);
    strncat(shown.text, plain + strcspn(plain, "."), sizeof shown.text - strlen(shown.text) - 1);
    return shown;
}

units_text units_ratio(double ratio) {
    return units_digits(ratio, 3);
}

bool units_parse_duration(const char *text, uint64_t *nanoseconds) {
    static const struct {
        const char *name;
        double nanoseconds;
    } units[] = {{"ns", 1},  {"us", 1e3}, {"\u00b5s", 1e3}, {"\u03bcs", 1e3}, {"ms", 1e6},
                 {"s", 1e9}, {"m", 60e9}, {"min", 60e9},    {"h", 3600e9}};
    char *unit = NULL;
    const double number = strtod(text, &unit);
    if (unit == text || unit != text + strspn(text, "0123456789.")) return false;
    unit += strspn(unit, " ");
    for (size_t i = 0; i < sizeof units / sizeof *units; i++) {
        if (strcmp(unit, units[i].name) != 0 || number * units[i].nanoseconds >= 0x1p62) continue;
        *nanoseconds = (uint64_t)llround(number * units[i].nanoseconds);
        return true;
    }
    return false;
}
