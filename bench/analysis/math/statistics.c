#include "bench/analysis/math/statistics.h"

#include <math.h>
#include <stdlib.h>

/* The continued fraction of the incomplete beta function (DLMF 8.17.22), summed from its tail. It has long
 * converged at this depth for x below the distribution's mean. */
static double beta_fraction(double a, double b, double x) {
    double tail = 0;
    for (int m = 60; m >= 0; m--) {
        const double odd = -(a + m) * (a + b + m) * x / ((a + 2 * m) * (a + 2 * m + 1));
        tail = odd / (1 + tail);
        if (m == 0) break;
        const double even = m * (b - m) * x / ((a + 2 * m - 1) * (a + 2 * m));
        tail = even / (1 + tail);
    }
    return 1 / (1 + tail);
}

static double incomplete_beta(double a, double b, double x) {
    if (x <= 0) return 0;
    if (x >= 1) return 1;
    const double front = exp(lgamma(a + b) - lgamma(a) - lgamma(b) + a * log(x) + b * log1p(-x));
    if (x < (a + 1) / (a + b + 2)) return front * beta_fraction(a, b, x) / a;
    return 1 - front * beta_fraction(b, a, 1 - x) / b;
}

static double student_tails(double t, double degrees) {
    return incomplete_beta(degrees / 2, 0.5, degrees / (degrees + t * t));
}

static double student_density(double t, double degrees) {
    const double half = (degrees + 1) / 2;
    return exp(lgamma(half) - lgamma(degrees / 2) - half * log1p(t * t / degrees)) / sqrt(degrees * M_PI);
}

double student_t(double confidence, double degrees) {
    /* The tails' weight is convex in t, so Newton's steps from 0 rise to the root and never pass it. */
    double t = 0;
    for (int i = 0; i < 200; i++) {
        const double step =
            (student_tails(t, degrees) - (1 - confidence)) / (2 * student_density(t, degrees));
        t += step;
        if (step < 1e-9 * t) break;
    }
    return t;
}

estimate estimate_unknown(void) {
    return (estimate){NAN, NAN, NAN, NAN, NAN};
}

estimate estimate_exact(double value) {
    return (estimate){value, value, value, 0, 1};
}

bool estimate_is_known(estimate figure) {
    return !isnan(figure.value);
}

bool estimate_has_interval(estimate figure) {
    return !isnan(figure.low);
}

estimate estimate_with_confidence(estimate figure, double confidence) {
    figure.low = figure.high = NAN;
    if (isnan(figure.log_variance)) return figure;
    const double factor = exp(student_t(confidence, figure.degrees) * sqrt(figure.log_variance));
    figure.low = figure.value / factor;
    figure.high = figure.value * factor;
    return figure;
}

static estimate with_interval(double value, double log_variance, double degrees) {
    const estimate figure = {.value = value, .log_variance = log_variance, .degrees = degrees};
    return estimate_with_confidence(figure, ESTIMATE_CONFIDENCE);
}

estimate estimate_of(const double *samples, size_t count) {
    if (count == 0) return estimate_unknown();
    /* Logarithms of ratios to the first sample, so that equal samples give exactly their value. */
    double mean = 0;
    for (size_t i = 0; i < count; i++) {
        if (!(samples[i] > 0)) return estimate_unknown();
        mean += log(samples[i] / samples[0]) / (double)count;
    }
    double squares = 0;
    for (size_t i = 0; i < count; i++) squares += pow(log(samples[i] / samples[0]) - mean, 2);
    const double degrees = (double)count - 1;
    return with_interval(samples[0] * exp(mean), count > 1 ? squares / degrees / (double)count : NAN,
                         degrees);
}

/* As for a first-order autoregression, in which n samples with correlation r are worth n(1 - r)/(1 + r). */
estimate estimate_allowing_drift(estimate figure, const double *samples, size_t count) {
    double squares = 0, products = 0;
    for (size_t i = 0; i < count; i++) {
        squares += pow(log(samples[i] / figure.value), 2);
        if (i > 0) products += log(samples[i] / figure.value) * log(samples[i - 1] / figure.value);
    }
    const double correlation = products / squares;
    if (!(correlation > 2 / sqrt((double)count))) return figure;
    const double worth = (1 - correlation) / (1 + correlation);
    return with_interval(figure.value, figure.log_variance / worth, fmax(1, figure.degrees * worth));
}

/* The interval of `value`, whose logarithm is a sum of those of `terms`, each times plus or minus `weight`.
 */
static estimate combine(double value, const estimate *terms, size_t count, double weight) {
    double variance = 0, spread = 0;
    for (size_t i = 0; i < count; i++) {
        const double part = weight * weight * terms[i].log_variance;
        variance += part;
        spread += part * part / terms[i].degrees;
    }
    return with_interval(value, variance, spread > 0 ? variance * variance / spread : 1);
}

estimate estimate_ratio(estimate numerator, estimate denominator) {
    return combine(numerator.value / denominator.value, (estimate[]){numerator, denominator}, 2, 1);
}

estimate estimate_product(const estimate *figures, size_t count) {
    double product = 1;
    for (size_t i = 0; i < count; i++) product *= figures[i].value;
    return combine(product, figures, count, 1);
}

estimate estimate_geometric_mean(const estimate *figures, size_t count) {
    if (count == 0) return estimate_unknown();
    double logs = 0;
    for (size_t i = 0; i < count; i++) logs += log(figures[i].value);
    return combine(exp(logs / (double)count), figures, count, 1 / (double)count);
}

estimate estimate_dependent_mean(const estimate *figures, size_t count) {
    const estimate mean = estimate_geometric_mean(figures, count);
    double deviation = 0, degrees = INFINITY;
    for (size_t i = 0; i < count; i++) {
        deviation += sqrt(figures[i].log_variance) / (double)count;
        degrees = fmin(degrees, figures[i].degrees);
    }
    return count ? with_interval(mean.value, deviation * deviation, degrees) : mean;
}

estimate estimate_scaled(estimate figure, double factor) {
    figure.value *= factor;
    figure.low *= factor;
    figure.high *= factor;
    return figure;
}

estimate estimate_inverse(estimate figure, double numerator) {
    return (estimate){numerator / figure.value, numerator / figure.high, numerator / figure.low,
                      figure.log_variance, figure.degrees};
}

estimate estimate_power(estimate figure, double power) {
    return with_interval(pow(figure.value, power), figure.log_variance * power * power, figure.degrees);
}

/* How much the least of a sample varies shows in how far the next few lie above it. Its standard deviation
 * is up to about 0.8 of their mean distance, for normal and for one-sided noise, and each distance is a
 * degree of freedom. From four lengths on the longest is left out, so that one interruption costs nothing. */
estimate estimate_of_least(const double *shortest, size_t count, double longest) {
    static const double DEVIATION_PER_DISTANCE = 0.8;
    if (count < 2 || !(shortest[0] > 0)) return (estimate){shortest[0], NAN, NAN, NAN, NAN};
    const size_t used = count <= 3 ? count : count > ESTIMATE_SHORTEST ? ESTIMATE_SHORTEST : count - 1;
    double distance = 0;
    for (size_t i = 1; i < used; i++) distance += log(shortest[i] / shortest[0]) / (double)(used - 1);
    estimate least =
        with_interval(shortest[0], pow(DEVIATION_PER_DISTANCE * distance, 2), (double)(used - 1));
    if (count >= 3) least.high = fmin(least.high, longest);
    return least;
}

verdict estimate_verdict(estimate ratio, double threshold) {
    if (!estimate_has_interval(ratio)) return VERDICT_UNTESTED;
    if (ratio.high < threshold) return VERDICT_LOWER;
    return ratio.low > threshold ? VERDICT_HIGHER : VERDICT_WITHIN_NOISE;
}

double estimate_p_value(estimate ratio, double threshold) {
    if (!estimate_has_interval(ratio)) return NAN;
    if (ratio.value == threshold) return 1;
    return student_tails(log(ratio.value / threshold) / sqrt(ratio.log_variance), ratio.degrees);
}

static int compare_doubles(const void *left, const void *right) {
    const double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

double median_of(double *values, size_t count) {
    if (count == 0) return NAN;
    qsort(values, count, sizeof *values, compare_doubles);
    return (values[(count - 1) / 2] + values[count / 2]) / 2;
}
