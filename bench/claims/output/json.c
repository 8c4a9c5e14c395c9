#include "bench/support/json.h"
#include "bench/claims/output/output.h"
#include "bench/claims/output/words.h"
#include "bench/support/memory.h"

#include <math.h>
#include <stdlib.h>

enum { CLAIMS_FORMAT_VERSION = 1 };

static const char *const outcome_names[OUTCOMES] = {[OUTCOME_UNTESTED] = "untested",
                                                    [OUTCOME_HOLDS] = "holds",
                                                    [OUTCOME_FAILS] = "does_not_hold",
                                                    [OUTCOME_TOO_CLOSE] = "too_close"};

static json_t *row_json(const ruling_row *row) {
    return json_pack("{ss? ss? so so so so so ss?}", "workload", row->workload, "rival", row->rival,
                     "measured", json_from_real(row->of), "divisor", json_from_real(row->over), "figure",
                     json_from_real(row->figure.value), "low", json_from_real(row->figure.low), "high",
                     json_from_real(row->figure.high), "verdict",
                     row->decides ? outcome_names[row->outcome] : NULL);
}

static json_t *positive_json(double number) {
    return json_from_real(number > 0 ? number : NAN);
}

static json_t *ruling_json(const ruling *made) {
    const claim_part *part = made->part;
    json_t *rows = json_array();
    FOR_EACH_IN (row, made->rows, made->row_count) json_array_append_new(rows, memory_require(row_json(row)));
    char *rule = rule_words(part);
    json_t *json = json_pack("{ss ss ss? ss? so so ss ss? so so}", "name", part->name, "statement",
                             part->statement, "experiment", part->trial ? part->trial->name : NULL, "rule",
                             rule, "above", positive_json(part->above), "below", positive_json(part->below),
                             "verdict", outcome_names[made->outcome], "reason", made->reason, "confidence",
                             positive_json(made->confidence), "rows", rows);
    free(rule);
    return memory_require(json);
}

static json_t *hearing_json(const hearing *heard) {
    const claim *subject = heard->claim;
    json_t *parts = json_array();
    for (size_t i = 0; i < heard->count; i++) json_array_append_new(parts, ruling_json(&heard->rulings[i]));
    return memory_require(json_pack("{ss ss ss? ss ss so}", "name", subject->name, "title", subject->title,
                                    "source", subject->source, "method", subject->method, "limits",
                                    subject->limits, "parts", parts));
}

void docket_write_json(const docket *cases, FILE *stream) {
    json_t *claims = json_array();
    FOR_EACH_IN (heard, cases->hearings, cases->count) json_array_append_new(claims, hearing_json(heard));
    json_t *json = memory_require(json_pack("{si sO? so so so}", "format_version", CLAIMS_FORMAT_VERSION,
                                            "machine", evidence_machine(cases->evidence), "warnings",
                                            json_from_texts(&cases->evidence->notes), "scope",
                                            json_from_texts(&cases->evidence->scope), "claims", claims));
    json_dumpf(json, stream, JSON_INDENT(2) | JSON_REAL_PRECISION(10));
    putc('\n', stream);
    json_decref(json);
}
