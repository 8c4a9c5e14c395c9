#include "bench/claims/output/words.h"

#include "bench/run/subject/choice.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

const char *const outcome_words[OUTCOMES] = {[OUTCOME_UNTESTED] = "could not be tested",
                                             [OUTCOME_HOLDS] = "holds",
                                             [OUTCOME_FAILS] = "does not hold",
                                             [OUTCOME_TOO_CLOSE] = "too close to tell"};

const char CLAIMS_TITLE[] = "The textbook on trial";
const char CLAIMS_PREFACE[] =
    "Each part of a claim has a range that was fixed in advance. It holds if the measured intervals lie "
    "inside that range, does not hold if they lie outside, and is otherwise too close to tell. Intervals "
    "are 95%, and wider where several rows decide. A verdict is about these collectors, these workloads "
    "and this machine: one that goes against a paper does not refute the paper.";

static bool is_share(const claim_part *part) {
    return !part_is_ratio(part) && part->measure->unit == AXIS_SHARE;
}

shown show_figure(const claim_part *part, double figure) {
    shown words;
    if (is_share(part))
        snprintf(words.text, sizeof words.text, "%s%%", units_ratio(100 * figure).text);
    else if (figure >= 0.9995 && figure < 9.995) /* Near 1, the digits that matter come late. */
        snprintf(words.text, sizeof words.text, "%.*f", figure != 1 && figure < 1.01 ? 4 : 2, figure);
    else
        snprintf(words.text, sizeof words.text, "%s",
                 units_digits(figure, figure > 0.99 && figure < 1 ? 4 : 3).text);
    return words;
}

static char *side_words(side where) {
    text_list names = choice_split_list(where.collector ? where.collector : "");
    char *collectors = text_list_join(&names, ", ");
    char *words =
        text_format("%s%s%s%s%s%s%s", names.count > 0 ? " for " : "", names.count > 1 ? "each of " : "",
                    collectors, where.workload ? " on " : "", where.workload ? where.workload : "",
                    where.heap ? " at " : "", where.heap ? where.heap : "");
    free(collectors);
    text_list_free(&names);
    return words;
}

char *rule_words(const claim_part *part) {
    static const char *const quorums[] = {[ON_EACH] = "in every row",
                                          [ON_AVERAGE] = "in each geometric mean over the workloads",
                                          [ON_NEARLY_ALL] = "in at least four rows of five",
                                          [ON_SOME] = "in at least one row"};
    if (part->obstacle) return NULL;
    const double scale = is_share(part) ? 100 : 1;
    const char *sign = is_share(part) ? "%" : "";
    text_list limits = {0};
    if (part->above > 0)
        text_list_add(&limits, "above %s%s", units_digits(scale * part->above, 6).text, sign);
    if (part->below > 0)
        text_list_add(&limits, "below %s%s", units_digits(scale * part->below, 6).text, sign);
    /* A share is a fact of the trace, whichever collector replayed it. */
    char *of = side_words(is_share(part) ? (side){0} : part->of), *over = side_words(part->over);
    char *range = text_list_join(&limits, " and ");
    char *words =
        text_format("Take the %s%s%s%s. It must be %s %s.", part->measure->name, of,
                    part_is_ratio(part) ? ", divided by that" : "", over, range, quorums[part->quorum]);
    free(of);
    free(over);
    free(range);
    text_list_free(&limits);
    return words;
}

char *trial_words(const trial *design) {
    text_list names = {0};
    for (const char *const *each = design->design.workloads; *each; each++)
        text_list_add(&names, "%s", *each);
    char *workloads = text_list_join(&names, " ");
    char *words = text_format("gclab compare %s --collectors %s --heaps %s --repeats %zu --cache %s",
                              workloads, design->design.collectors, design->design.heaps,
                              (size_t)design->design.repeats, design->counter_rounds ? "hardware" : "off");
    free(workloads);
    text_list_free(&names);
    return words;
}

char *row_figure_words(const claim_part *part, const ruling_row *row) {
    const estimate figure = row->figure;
    if (figure.low == figure.high) return text_copy(show_figure(part, figure.value).text);
    return text_format("%s (%s to %s)", show_figure(part, figure.value).text,
                       show_figure(part, figure.low).text, show_figure(part, figure.high).text);
}

char *ruling_words(const ruling *made) {
    if (made->reason) return text_copy(made->reason);
    double least = INFINITY, most = -INFINITY;
    FOR_EACH_IN (row, made->rows, made->row_count) {
        if (!row->decides) continue;
        if (made->deciding == 1) return row_figure_words(made->part, row);
        least = fmin(least, row->figure.value);
        most = fmax(most, row->figure.value);
    }
    const shown from = show_figure(made->part, least), to = show_figure(made->part, most);
    return text_format(strcmp(from.text, to.text) == 0
                           ? "%zu of %zu intervals in range; each estimate is %s"
                           : "%zu of %zu intervals in range; estimates from %s to %s",
                       made->in_range, made->deciding, from.text, to.text);
}

char *tally_words(const hearing *hearings, size_t count) {
    size_t parts[OUTCOMES] = {0};
    FOR_EACH_IN (heard, hearings, count)
        for (size_t i = 0; i < heard->count; i++) parts[heard->rulings[i].outcome]++;
    return text_format(
        "Verdicts: holds %zu, does not hold %zu, too close to tell %zu, could not be tested %zu.",
        parts[OUTCOME_HOLDS], parts[OUTCOME_FAILS], parts[OUTCOME_TOO_CLOSE], parts[OUTCOME_UNTESTED]);
}

text_list row_cells(const claim_part *part, const ruling_row *row) {
    static show_function *const shows[] = {[AXIS_NUMBER] = show_number,
                                           [AXIS_NANOSECONDS] = show_time,
                                           [AXIS_BYTES] = show_bytes,
                                           [AXIS_SHARE] = show_percent,
                                           [AXIS_BARE] = show_number};
    static const char *const answers[OUTCOMES] = {[OUTCOME_UNTESTED] = "-",
                                                  [OUTCOME_HOLDS] = "yes",
                                                  [OUTCOME_FAILS] = "no",
                                                  [OUTCOME_TOO_CLOSE] = "unclear"};
    char *figure = row_figure_words(part, row);
    text_list cells = {0};
    text_list_add(&cells, "%s", row->workload ? row->workload : "geometric mean");
    text_list_add(&cells, "%s", row->rival ? row->rival : "-");
    text_list_add(&cells, "%s", shows[part->measure->unit](row->of).text);
    text_list_add(&cells, "%s", shows[part->measure->unit](row->over).text);
    text_list_add(&cells, "%s", figure);
    text_list_add(&cells, "%s", answers[row->outcome]);
    free(figure);
    return cells;
}
