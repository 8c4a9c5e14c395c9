#include "bench/report/chart/axis.h"

#include "bench/support/units.h"

#include <math.h>
#include <stdio.h>

/* The margin left beyond the data, as a share of its extent. */
static const double MARGIN = 0.05;
static const double ROUNDING = 1e-9;
enum { MOST_FACTORS = 6 };

bool axis_can_show(const axis *line, double value) {
    return isfinite(value) && (!line->log || value > 0);
}

double axis_share(const axis *line, double value) {
    if (line->log) return log(value / line->from) / log(line->to / line->from);
    return (value - line->from) / (line->to - line->from);
}

void axis_add_tick(axis *line, double at, const char *text, const char *below) {
    if (line->tick_count == AXIS_MOST_TICKS) return;
    axis_tick *tick = &line->ticks[line->tick_count++];
    tick->at = at;
    snprintf(tick->text, sizeof tick->text, "%.31s", text);
    snprintf(tick->below, sizeof tick->below, "%.31s", below);
}

static void add_round_tick(axis *line, double at) {
    static const char *const suffixes[][6] = {
        [AXIS_NUMBER] = {"", " k", " M", " G", " T"},
        [AXIS_NANOSECONDS] = {" ns", " µs", " ms", " s"},
        [AXIS_BYTES] = {" B", " KiB", " MiB", " GiB", " TiB"},
        [AXIS_SHARE] = {"%"},
    };
    const double share = axis_share(line, at), step = line->unit == AXIS_BYTES ? 1024 : 1000;
    if (share < -ROUNDING || share > 1 + ROUNDING) return;
    const char *const *suffix = suffixes[line->unit];
    double figure = line->unit == AXIS_SHARE ? 100 * at : at;
    for (; figure >= step * (1 - ROUNDING) && suffix[1]; suffix++) figure /= step;
    char text[sizeof line->ticks->text];
    snprintf(text, sizeof text, "%.24s%s", units_digits(figure, 4).text, at == 0 ? "" : *suffix);
    axis_add_tick(line, at, text, "");
}

static double round_step(const axis *line, double least) {
    if (line->unit == AXIS_BYTES) return exp2(ceil(log2(least)));
    const double decade = pow(10, floor(log10(least)));
    return decade * (least <= decade ? 1 : least <= 2 * decade ? 2 : least <= 5 * decade ? 5 : 10);
}

static void add_even_ticks(axis *line, double gap) {
    /* On a logarithmic axis they crowd at the far end. */
    const double step = round_step(line, line->log ? line->to * (1 - pow(line->from / line->to, gap))
                                                   : (line->to - line->from) * gap);
    for (int i = 0; i < AXIS_MOST_TICKS; i++) add_round_tick(line, (ceil(line->from / step) + i) * step);
}

/* `factors` are multiples of each power, in rising order and then 0. */
static void add_power_ticks(axis *line, double base, const double factors[MOST_FACTORS]) {
    const double first = floor(log(line->from) / log(base));
    for (int i = 0; i < AXIS_MOST_TICKS; i++)
        for (int j = 0; j < MOST_FACTORS && factors[j] > 0; j++)
            add_round_tick(line, factors[j] * pow(base, first + i));
}

static void add_log_ticks(axis *line, double gap) {
    static const double fine[MOST_FACTORS] = {1, 1.5, 2, 3, 5, 7}, usual[MOST_FACTORS] = {1, 2, 5},
                        coarse[MOST_FACTORS] = {1, 3}, powers[MOST_FACTORS] = {1};
    const double least_ratio = pow(line->to / line->from, gap);
    if (line->to / line->from < 3)
        add_even_ticks(line, gap);
    else if (line->unit == AXIS_BYTES)
        add_power_ticks(line, exp2(ceil(log2(least_ratio))), powers);
    else if (least_ratio <= 3)
        add_power_ticks(line, 10, least_ratio <= 4.0 / 3 ? fine : least_ratio <= 2 ? usual : coarse);
    else
        add_power_ticks(line, pow(10, ceil(log10(least_ratio))), powers);
}

void axis_fit(axis *line, double least, double most, double gap) {
    const bool has_data = !isnan(least);
    if (line->from == line->to && line->log) {
        const double margin = fmax(pow(most / least, MARGIN), most < least * 1.1 ? 1.1 : 1);
        line->from = has_data ? least / margin : 1;
        line->to = has_data ? most * margin : 10;
    } else if (line->from == line->to) {
        line->from = 0;
        line->to = most > 0 ? most * (1 + MARGIN) : 1;
    }
    if (line->tick_count == 0 && line->unit != AXIS_BARE && has_data)
        (line->log ? add_log_ticks : add_even_ticks)(line, gap);
}
