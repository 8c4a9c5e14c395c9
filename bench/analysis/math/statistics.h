/* Estimates of positive quantities, with 95% intervals.
 *
 * Noise stretches a time by a factor, so all of this works on logarithms: an estimate is a geometric mean,
 * its interval is Student's, and ratios and means of estimates follow Welch and Satterthwaite. */
#ifndef BENCH_ANALYSIS_MATH_STATISTICS_H
#define BENCH_ANALYSIS_MATH_STATISTICS_H

#include <stdbool.h>
#include <stddef.h>

#define ESTIMATE_CONFIDENCE 0.95

typedef struct estimate {
    double value;        /* NAN where nothing was measured */
    double low, high;    /* NAN also where there was one sample */
    double log_variance; /* of log(value) */
    double degrees;      /* of freedom of that variance */
} estimate;

/* Unknown if there are no samples, or one is not positive. */
estimate estimate_of(const double *samples, size_t count);
estimate estimate_unknown(void);
estimate estimate_exact(double value);
bool estimate_is_known(estimate figure);
bool estimate_has_interval(estimate figure);

/* The arguments of these three come from separate runs. */
estimate estimate_ratio(estimate numerator, estimate denominator);
estimate estimate_product(const estimate *figures, size_t count);
estimate estimate_geometric_mean(const estimate *figures, size_t count);

/* The geometric mean of figures whose errors may go together in any way. It allows for the worst. */
estimate estimate_dependent_mean(const estimate *figures, size_t count);

/* A figure times, or a constant over it, where the constant is exact. */
estimate estimate_scaled(estimate figure, double factor);
estimate estimate_inverse(estimate figure, double numerator);
estimate estimate_power(estimate figure, double power);

/* The least of `count` lengths, of which `shortest` has the first few in rising order, up to
 * ESTIMATE_SHORTEST. The interval is for what the least of that many typically is, which from three on is
 * hardly ever above `longest`. */
enum { ESTIMATE_SHORTEST = 5 };
estimate estimate_of_least(const double *shortest, size_t count, double longest);

typedef enum verdict {
    VERDICT_UNTESTED, /* the ratio has no interval */
    VERDICT_WITHIN_NOISE,
    VERDICT_LOWER,
    VERDICT_HIGHER,
} verdict;

/* Whether the whole interval of `ratio` lies below or above `threshold`. A threshold of 1 asks whether two
 * things differ at all. */
verdict estimate_verdict(estimate ratio, double threshold);

/* The chance of a ratio at least this far from `threshold`, on either side, if that were the true ratio.
 * NAN where there is no interval. */
double estimate_p_value(estimate ratio, double threshold);

/* `figure` is of these samples, in the order of time. Where neighbours are clearly alike, as on a machine
 * that drifts, they are worth fewer independent ones, and the interval widens. */
estimate estimate_allowing_drift(estimate figure, const double *samples, size_t count);

/* The same figure with an interval of another confidence, such as 0.99. */
estimate estimate_with_confidence(estimate figure, double confidence);

/* The t within which Student's distribution has `confidence` of its weight. */
double student_t(double confidence, double degrees);

/* Sorts `values`. NAN if there are none. */
double median_of(double *values, size_t count);

#endif
