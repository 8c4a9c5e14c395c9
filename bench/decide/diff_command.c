/* gclab diff */
#include "bench/decide/changes.h"
#include "bench/decide/output.h"
#include "bench/report/escape.h"
#include "bench/run/subject/heap_size.h"
#include "bench/support/json.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/options.h"
#include "bench/support/units.h"

#include <stdlib.h>
#include <string.h>

static const char HELP[] =
    "usage: gclab diff OLD_DIR NEW_DIR [OPTION...]\n"
    "\n"
    "Gives new over old, with 95% intervals, for each workload, collector and heap that both have.\n"
    "The exit status is 1 for a regression: a run that no longer finishes, or a ratio that is significantly\n"
    "past the threshold, allowing for the number of ratios.\n"
    "\n"
    "  --threshold PERCENT   the least change that counts; 5% by default\n"
    "  --metric NAME         cpu (default), wall, pause-total, pause-p99 or pause-max\n"
    "  --control COLLECTOR   one that did not change; its ratio, the machine's drift, is divided out\n"
    "  --json                print JSON\n";

static const struct {
    const char *key, *words;
} verdicts[] = {
    [CHANGE_UNTESTED] = {"untested", "untested"},
    [CHANGE_WITHIN_THRESHOLD] = {"within_threshold", "within the threshold"},
    [CHANGE_UNCLEAR] = {"unclear", "too noisy to tell"},
    [CHANGE_IMPROVEMENT] = {"improvement", "improvement"},
    [CHANGE_REGRESSION] = {"regression", "REGRESSION"},
    [CHANGE_SAME_STATUS] = {"unfinished", "finishes in neither"},
};

static units_text describe_side(const summary_cell *cell, estimate ns) {
    if (estimate_is_known(ns)) return units_duration((uint64_t)ns.value);
    units_text shown = {""};
    if (cell)
        snprintf(shown.text, sizeof shown.text, "%s",
                 cell->status == RUN_OK ? "-" : run_status_name(cell->status));
    return shown;
}

static int widest_workload(const change_list *found) {
    enum { WIDEST = 40 };
    size_t width = strlen("all workloads");
    for (const change *row = found->changes; row < found->changes + found->count; row++)
        if (row->workload && strlen(row->workload) > width) width = strlen(row->workload);
    return width < WIDEST ? (int)width : WIDEST;
}

/* printf pads by bytes, and the micro sign has two. */
static int padded_bytes(int columns, const char *text) {
    return columns + (int)strlen(text) - (int)escape_width(text);
}

static bool has_threads(const change *row) {
    if (!row->before || !row->after) return false;
    return summary_cell_is_timed(row->before) && summary_cell_is_timed(row->after) &&
           (row->before->work_varies || row->after->work_varies);
}

static void print_both_times(const summary_cell *before, const summary_cell *after) {
    printf("; CPU time %.2f and wall time %.2f; processors %s, then %s",
           after->cpu_ns.value / before->cpu_ns.value, after->wall_ns.value / before->wall_ns.value,
           units_count(before->processors).text, units_count(after->processors).text);
}

static void print_as_text(const change_list *found, const change_rules *rules) {
    output_text("New over old %s%s%s, with 95%% intervals. The threshold is %s%%.", rules->metric->meaning,
                rules->control ? ", over the same ratio for " : "", rules->control ? rules->control : "",
                units_digits((rules->threshold - 1) * 100, 6).text);
    putchar('\n');
    const int width = widest_workload(found);
    for (const change *row = found->changes; row < found->changes + found->count; row++) {
        if (row == found->changes || row->collector != row[-1].collector) {
            putchar('\n');
            output_text("%s", row->collector);
            printf("\n  %-*s  %9s  %13s  %13s  %s\n", width, "workload", "heap", "old", "new", "ratio");
        }
        const units_text before = describe_side(row->before, row->old_ns);
        const units_text after = describe_side(row->after, row->new_ns);
        output_text("  %-*s  %9s  %*s  %*s  %-20s  %s%s", width,
                    row->workload ? row->workload : "all workloads",
                    row->after ? heap_words_of_record(row->after->first).text : "all heaps",
                    padded_bytes(13, before.text), before.text, padded_bytes(13, after.text), after.text,
                    output_ratio(row->ratio).text, verdicts[row->verdict].words,
                    row->by_quickest ? ", by the quickest runs" : "");
        if (has_threads(row)) print_both_times(row->before, row->after);
        putchar('\n');
    }
    printf("\nOf %zu rows: %zu regressed, %zu improved, %zu too noisy to tell.\n", found->count,
           change_list_count(found, CHANGE_REGRESSION), change_list_count(found, CHANGE_IMPROVEMENT),
           change_list_count(found, CHANGE_UNCLEAR));
}

static json_t *change_to_json(const change *row) {
    json_t *json = memory_require(json_pack(
        "{so so so ss? ss? so so ss}", "collector", json_from_text(row->collector), "workload",
        json_from_text(row->workload), "heap_bytes",
        row->after ? json_from_count(row->after->heap_bytes) : json_null(), "old_status",
        row->before ? run_status_name(row->before->status) : NULL, "new_status",
        row->after ? run_status_name(row->after->status) : NULL, "old_ns", output_whole(row->old_ns.value),
        "new_ns", output_whole(row->new_ns.value), "verdict", verdicts[row->verdict].key));
    json_object_set_new(json, "heap_auto", json_boolean(row->after && row->after->heap_auto));
    json_object_set_new(json, "by_quickest", json_boolean(row->by_quickest));
    if (has_threads(row)) {
        json_object_set_new(json, "old_processors", json_from_count(row->before->processors));
        json_object_set_new(json, "new_processors", json_from_count(row->after->processors));
    }
    output_set_ratio(json, row->ratio);
    return json;
}

static void print_as_json(const change_list *found, const change_rules *rules) {
    json_t *rows = json_array();
    for (size_t i = 0; i < found->count; i++) json_array_append_new(rows, change_to_json(&found->changes[i]));
    json_print(json_pack("{ss sf so so so so}", "metric", rules->metric->name, "threshold_ratio",
                         rules->threshold, "control", json_from_text(rules->control), "regressions",
                         json_from_count(change_list_count(found, CHANGE_REGRESSION)), "changes", rows,
                         "warnings", json_from_texts(&found->warnings)));
}

static exit_status diff(const summary *before, const summary *after, const change_rules *rules,
                        bool as_json) {
    change_list found;
    gc_error error;
    if (!changes_find(before, after, rules, &found, &error)) {
        change_list_free(&found);
        return message_error(&error);
    }
    const size_t untested = change_list_count(&found, CHANGE_UNTESTED);
    if (untested > 0)
        text_list_add(&found.warnings,
                      "%zu of the rows cannot show a regression: a ratio is tested only with two or more "
                      "repeats on each side, and a figure above zero",
                      untested);
    for (const summary *const *side = (const summary *const[]){before, after, NULL}; *side; side++)
        FOR_EACH_IN (sentence, (*side)->missing.items, (*side)->missing.count)
            text_list_add_once(&found.warnings, *sentence);
    (as_json ? print_as_json : print_as_text)(&found, rules);
    output_warnings(&found.warnings);
    const bool regressed = change_list_count(&found, CHANGE_REGRESSION) > 0;
    change_list_free(&found);
    return regressed ? EXIT_FAILED : EXIT_DONE;
}

static int run_diff(int argc, char **argv) {
    change_rules rules = {0};
    double threshold = 0.05;
    const char *metric_name = "cpu";
    bool as_json = false;
    const option_spec options[] = {
        {"threshold", .fraction = &threshold},
        {"metric", .text = &metric_name},
        {"control", .text = &rules.control},
        {"json", .flag = &as_json},
        {0},
    };
    operands folders;
    gc_error error;
    if (!options_parse(argc, argv, options, &folders, &error)) return (int)message_error(&error);
    rules.threshold = 1 + threshold;
    rules.metric = metric_find(metric_name, &error);
    if (!rules.metric) return (int)message_error(&error);
    if (folders.count != 2)
        return (int)message_usage("diff needs two folders of results, the old and then the new");

    const char *const *paths = (const char *const *)folders.words;
    summary before, after;
    if (!summary_load_records(&paths[0], 1, &before, &error)) return (int)message_error(&error);
    const bool loaded = summary_load_records(&paths[1], 1, &after, &error);
    const exit_status status = loaded ? diff(&before, &after, &rules, as_json) : message_error(&error);
    if (loaded) summary_free(&after);
    summary_free(&before);
    return (int)status;
}

const command diff_command = {
    .name = "diff",
    .summary = "compare two sets of results, and fail on a regression",
    .help = HELP,
    .run = run_diff,
};
