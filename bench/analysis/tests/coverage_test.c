/* How often intervals hold the truth, under noise like a real machine's. It prints what it finds. */
#include "bench/analysis/cells/drift.h"
#include "bench/analysis/cells/figures.h"
#include "bench/analysis/math/stages.h"
#include "bench/analysis/tests/near.h"
#include "workloads/random.h"

#include <stdlib.h>
#include <string.h>

enum { TRIALS = 1000, FIRST_STAGE = 3 };

typedef enum noise_kind { NORMAL, SKEWED, DRIFTING, BURSTY, NOISE_KINDS } noise_kind;

static const char *const noise_names[NOISE_KINDS] = {"normal", "skewed", "drifting", "bursty"};

typedef struct machine {
    random_state random;
    noise_kind kind;
    double spread;
    double drift;
    bool in_burst;
} machine;

static double exponential(random_state *random) {
    return -log(1 - random_unit(random));
}

static double normal(random_state *random) {
    return sqrt(2 * exponential(random)) * cos(2 * M_PI * random_unit(random));
}

/* The factor by which the next run is stretched. A burst lasts three runs on average, and hits one in ten. */
static double stretch(machine *host) {
    random_state *random = &host->random;
    if (host->kind == SKEWED) return exp(host->spread * exponential(random));
    if (host->kind == DRIFTING) host->drift += normal(random) / 2;
    if (host->kind == BURSTY) host->in_burst = random_unit(random) < (host->in_burst ? 2 / 3.0 : 1 / 27.0);
    return exp(host->spread * (normal(random) + host->drift + (host->in_burst ? 6 : 0)));
}

static bool covers(estimate figure, double truth) {
    return figure.low <= truth && truth <= figure.high;
}

/* A round of a collector and its baseline, in a random order, whose true ratio is 1. */
static double paired_round(machine *host) {
    const double first = stretch(host), second = stretch(host);
    return random_below(&host->random, 2) ? first / second : second / first;
}

static estimate measure_in_stages(machine *host, double precision, size_t *rounds) {
    static double samples[STAGES_MOST_ROUNDS];
    size_t count = 0;
    for (size_t wanted; (wanted = stages_rounds_wanted(samples, count, FIRST_STAGE, precision)) > count;)
        while (count < wanted) samples[count++] = paired_round(host);
    *rounds += count;
    return stages_estimate(samples, count);
}

static void staged_ratios_are_narrow_and_cover(void **state) {
    (void)state;
    static const double PRECISION = 0.03, SPREADS[] = {0.003, 0.01, 0.02, 0.05};
    for (noise_kind kind = 0; kind < NOISE_KINDS; kind++)
        for (size_t i = 0; i < sizeof SPREADS / sizeof *SPREADS; i++) {
            machine host = {random_seeded(1 + i), kind, SPREADS[i]};
            size_t covered = 0, rounds = 0;
            for (int trial = 0; trial < TRIALS; trial++) {
                host.drift = 0;
                const estimate ratio = measure_in_stages(&host, PRECISION, &rounds);
                assert_true(ratio.high / ratio.value <= 1 + PRECISION + 1e-12);
                covered += covers(ratio, 1);
            }
            print_message("%s noise of %.1f%%: %.1f%% covered, in %.1f rounds\n", noise_names[kind],
                          100 * SPREADS[i], 100.0 * (double)covered / TRIALS, (double)rounds / TRIALS);
            assert_in_range(covered, TRIALS * 93 / 100, TRIALS);
        }
}

static void a_stage_is_not_cut_short_by_a_lucky_interval(void **state) {
    (void)state;
    const double samples[] = {1.03, 0.97, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1};
    const size_t wanted = stages_rounds_wanted(samples, FIRST_STAGE, FIRST_STAGE, 0.03);
    assert_true(stages_is_precise(stages_estimate(samples, wanted - 1), 0.03));
    assert_int_equal(stages_rounds_wanted(samples, wanted - 1, FIRST_STAGE, 0.03), wanted);
    assert_int_equal(stages_rounds_wanted(samples, wanted, FIRST_STAGE, 0.03), wanted);
}

static void a_time_that_wanders_gets_a_wider_interval(void **state) {
    (void)state;
    enum { ROUNDS = 100 };
    random_state random = random_seeded(5);
    size_t plain = 0, allowing = 0;
    for (int trial = 0; trial < TRIALS; trial++) {
        double samples[ROUNDS], level = normal(&random);
        for (size_t i = 0; i < ROUNDS; i++) {
            level = 0.8 * level + 0.6 * normal(&random);
            samples[i] = exp(0.05 * level);
        }
        const estimate time = estimate_of(samples, ROUNDS);
        plain += covers(time, 1);
        allowing += covers(estimate_allowing_drift(time, samples, ROUNDS), 1);
    }
    print_message("a wandering time: %zu of %d covered, and %zu if taken as independent\n", allowing, TRIALS,
                  plain);
    assert_in_range(plain, 0, TRIALS * 60 / 100);
    assert_in_range(allowing, TRIALS * 88 / 100, TRIALS * 99 / 100);
}

enum { MOST_REPEATS = 20, MOST_PAUSES = 30 };

/* A process has a speed of its own, each pause scatters about that, and one in twenty is interrupted. */
static estimate filtered_maximum(machine *host, size_t pauses, size_t repeats) {
    double speeds[MOST_REPEATS];
    for (size_t r = 0; r < repeats; r++) speeds[r] = sqrt(stretch(host));
    double longest[MOST_REPEATS] = {0}, raw = 0;
    for (size_t p = 0; p < pauses; p++) {
        double lengths[MOST_REPEATS];
        for (size_t r = 0; r < repeats; r++)
            lengths[r] = speeds[r] * stretch(host) * (random_below(&host->random, 20) ? 1 : 3);
        median_of(lengths, repeats);
        raw = fmax(raw, lengths[repeats - 1]);
        if (lengths[0] > longest[0]) memcpy(longest, lengths, repeats * sizeof *lengths);
    }
    return estimate_of_least(longest, repeats, raw);
}

static void the_filtered_maximum_covers_its_typical_value(void **state) {
    (void)state;
    static const size_t REPEATS[] = {2, 3, 5, MOST_REPEATS}, PAUSES[] = {1, MOST_PAUSES};
    static estimate found[TRIALS];
    static double values[TRIALS];
    for (noise_kind kind = NORMAL; kind <= SKEWED; kind++)
        for (size_t p = 0; p < sizeof PAUSES / sizeof *PAUSES; p++)
            for (size_t r = 0; r < sizeof REPEATS / sizeof *REPEATS; r++) {
                machine host = {random_seeded(7), kind, 0.05};
                for (size_t i = 0; i < TRIALS; i++) {
                    found[i] = filtered_maximum(&host, PAUSES[p], REPEATS[r]);
                    values[i] = found[i].value;
                }
                const double typical = median_of(values, TRIALS);
                size_t covered = 0;
                for (size_t i = 0; i < TRIALS; i++) {
                    covered += covers(found[i], typical);
                    values[i] = found[i].high / found[i].value;
                }
                print_message("%s noise, %zu pauses, %zu repeats: %.1f%% covered, within %.0f%%\n",
                              noise_names[kind], PAUSES[p], REPEATS[r], 100.0 * (double)covered / TRIALS,
                              100 * (median_of(values, TRIALS) - 1));
                assert_in_range(covered, TRIALS * (REPEATS[r] == 2 ? 89 : 93) / 100, TRIALS);
            }
}

enum { FEW_ROUNDS = 5, MANY_ROUNDS = 40, MOST_CELLS = 9, TRUE_NS = 100000000 };

/* The time of a cell with few rounds, in which the machine was `slowness` times as slow as over all. */
static estimate time_beside_longer_cells(machine *host, size_t longer, double slowness) {
    static run_record records[MOST_CELLS][MANY_ROUNDS];
    summary_cell cells[MOST_CELLS];
    for (size_t i = 0; i <= longer; i++) {
        summary_run runs[MANY_ROUNDS];
        for (size_t round = 0; round < MANY_ROUNDS; round++) {
            const double power = round < FEW_ROUNDS ? 1 : -(double)FEW_ROUNDS / (MANY_ROUNDS - FEW_ROUNDS);
            run_record *record = &records[i][round];
            *record = record_empty();
            record->repeat = round;
            record->cpu_ns = record->wall_ns = (uint64_t)(TRUE_NS * pow(slowness, power) * stretch(host));
            runs[round] = (summary_run){.record = record};
        }
        cells[i] = figures_make_cell(runs, i == 0 ? FEW_ROUNDS : MANY_ROUNDS);
    }
    summary_series series = {.cells = cells, .cell_count = longer + 1};
    drift_adjust_times(&(summary_workload){.series = &series, .series_count = 1});
    for (size_t i = 0; i <= longer; i++) free(cells[i].repeats);
    return cells[0].cpu_ns;
}

static void times_adjusted_for_drift_cover(void **state) {
    (void)state;
    for (size_t longer = 1; longer < MOST_CELLS; longer *= 2) {
        machine host = {random_seeded(longer), NORMAL, 0.05};
        size_t covered = 0;
        for (int trial = 0; trial < TRIALS; trial++)
            covered += covers(time_beside_longer_cells(&host, longer, 1.3), TRUE_NS);
        print_message("beside %zu with more rounds: %.1f%% covered\n", longer,
                      100.0 * (double)covered / TRIALS);
        assert_in_range(covered, TRIALS * 93 / 100, TRIALS * 98 / 100);
    }
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(staged_ratios_are_narrow_and_cover),
        cmocka_unit_test(times_adjusted_for_drift_cover),
        cmocka_unit_test(a_stage_is_not_cut_short_by_a_lucky_interval),
        cmocka_unit_test(a_time_that_wanders_gets_a_wider_interval),
        cmocka_unit_test(the_filtered_maximum_covers_its_typical_value),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
