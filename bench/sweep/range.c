#include "bench/sweep/range.h"

#include "bench/support/text.h"

#include <float.h>
#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* So that 0.1..0.3+0.1 reaches its end, though no such number is exact. */
static const long double SLACK = 1e-9L;

typedef struct range_text {
    const gc_setting *setting;
    const char *owner, *whole;
} range_text;

static bool refuse(const range_text *text, const char *cause, gc_error *error) {
    return GC_FAIL(error, GC_ERROR_INPUT, "%s: %s=%.200s %s", text->owner, text->setting->name, text->whole,
                   cause);
}

/* By the setting's own rules, and with its own message. */
static bool read_value(const range_text *text, const char *start, size_t length, gc_setting_value *value,
                       gc_error *error) {
    char *item = text_format("%s=%.*s", text->setting->name, (int)length, start);
    gc_settings values;
    const bool read =
        gc_settings_parse((const gc_setting[]){*text->setting, {0}}, text->owner, item, &values, error);
    free(item);
    *value = values.values[0];
    return read;
}

static bool is_number(const gc_setting_value *value) {
    return value->text[0] >= '0' && value->text[0] <= '9';
}

static long double number_of(const gc_setting *setting, const gc_setting_value *value) {
    return setting->kind == GC_SETTING_CHOICE ? strtold(value->text, NULL) : (long double)value->real;
}

static bool read_end(const range_text *text, const char *start, size_t length, long double *number,
                     gc_error *error) {
    gc_setting_value value;
    if (strspn(start, " \t") >= length) return refuse(text, "lacks an end; write FIRST..LAST", error);
    if (!read_value(text, start, length, &value, error)) return false;
    *number = number_of(text->setting, &value);
    return is_number(&value) ||
           refuse(text, "is no range of numbers; list the values, with / between them", error);
}

/* `sign` is "+STEP", "xFACTOR", or empty for doubling. */
static bool read_step(const range_text *text, const char *sign, sweep_range *range, gc_error *error) {
    range->multiplies = *sign != '+';
    range->step = 2;
    if (!*sign) return true;
    const gc_setting_kind kind = range->multiplies                          ? GC_SETTING_REAL
                                 : text->setting->kind == GC_SETTING_CHOICE ? GC_SETTING_COUNT
                                                                            : text->setting->kind;
    const gc_setting any = {.name = "step", .kind = kind, .default_text = "1", .maximum = 0x1p62};
    gc_setting_value value;
    const bool read = read_value(&(range_text){&any, "", ""}, sign + 1, strlen(sign + 1), &value, NULL);
    range->step = read ? (long double)value.real : 0;
    if (range->multiplies) return range->step > 1 || refuse(text, "needs a factor above 1, as in x4", error);
    return range->step > 0 ||
           refuse(text,
                  kind == GC_SETTING_SIZE    ? "needs a step that is a size above 0"
                  : kind == GC_SETTING_COUNT ? "needs a step that is a whole number above 0"
                                             : "needs a step that is a number above 0",
                  error);
}

static bool count_values(const range_text *text, long double last, sweep_range *range, gc_error *error) {
    if (last < range->first) return refuse(text, "runs backwards; put the smaller end first", error);
    if (last == range->first) return true;
    if (range->multiplies && range->first == 0)
        return refuse(text, "starts at 0, which multiplying never leaves; add a step, as in 0..8+2", error);
    const bool whole = text->setting->kind != GC_SETTING_REAL;
    if (range->multiplies && whole && range->first * (range->step - 1) < 1)
        return refuse(text, "has a factor too small to reach the next whole number", error);
    const long double steps = range->multiplies ? logl(last / range->first) / logl(range->step)
                                                : (last - range->first) / range->step;
    range->count = (double)floorl(steps + (whole ? LDBL_EPSILON * 64 * steps : SLACK)) + 1;
    return range->count > 1 ||
           refuse(text,
                  range->multiplies
                      ? "passes its end at the first step, as a range multiplies (by 2, unless it "
                        "says otherwise); to add instead, write it as in 10..16+2"
                      : "passes its end at the first step",
                  error);
}

bool range_parse(const gc_setting *setting, const char *owner, const char *text, sweep_range *range,
                 gc_error *error) {
    const range_text source = {setting, owner, text};
    *range = (sweep_range){.setting = setting, .count = 1};
    const char *dots = strstr(text, "..");
    if (!dots) {
        gc_setting_value value;
        if (!read_value(&source, text, strlen(text), &value, error)) return false;
        if (is_number(&value) && setting->kind != GC_SETTING_CHOICE)
            range->first = number_of(setting, &value);
        else
            memcpy(range->word, value.text, sizeof range->word);
        return true;
    }
    const char *end = dots + 2, *sign = end + strcspn(end, "+xX*");
    if (strstr(dots + 1, "..") || strchr(end, ':'))
        return refuse(&source, "is no range; write FIRST..LAST, FIRST..LAST+STEP or FIRST..LASTxFACTOR",
                      error);
    long double last = 0;
    return read_end(&source, text, (size_t)(dots - text), &range->first, error) &&
           read_end(&source, end, (size_t)(sign - end), &last, error) &&
           read_step(&source, sign, range, error) && count_values(&source, last, range, error);
}

char *range_value(const sweep_range *range, size_t index) {
    if (range->word[0]) return text_copy(range->word);
    const long double number = range->multiplies ? range->first * powl(range->step, (long double)index)
                                                 : range->first + range->step * (long double)index;
    if (range->setting->kind == GC_SETTING_SIZE) {
        char size[GC_SETTING_TEXT_BYTES];
        gc_size_format((uint64_t)llroundl(number), size);
        return text_copy(size);
    }
    return range->setting->kind == GC_SETTING_REAL ? text_decimal((double)number)
                                                   : text_format("%.0Lf", roundl(number));
}
