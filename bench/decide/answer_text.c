#include "bench/decide/answer.h"
#include "bench/decide/output.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"

#include <math.h>
#include <stdlib.h>

static void print_line(const char *indent, const char *text) {
    output_text("%s%s", indent, text);
    putchar('\n');
}

/* "+5%", with a decimal where a whole number would hide it. */
static units_text as_change(double ratio) {
    const double percent = 100 * (ratio - 1);
    units_text change;
    if (fabs(percent) < 0.95)
        snprintf(change.text, sizeof change.text, "%+.1f%%", fabs(percent) < 0.05 ? 0 : percent);
    else
        snprintf(change.text, sizeof change.text, "%c%.28s%%", percent < 0 ? '-' : '+',
                 units_count((uint64_t)llround(fabs(percent))).text);
    return change;
}

static void print_program_time(const advice *given, const summary_cell *cell) {
    printf("about %s of your %s", as_change(program_time_ratio(&given->program, cell).value).text,
           units_duration((uint64_t)given->program.cpu_ns).text);
}

static void print_name(const summary_cell *cell) {
    output_text("%s in %s %s", cell->collector->name,
                cell->heap_auto ? "an automatic heap that peaks at" : "a heap of",
                units_bytes(cell->heap_bytes).text);
    if (isfinite(cell->heap_multiple)) printf(" (%sx)", units_ratio(cell->heap_multiple).text);
}

static void print_headline(const advice *given, const char *opening, const point *at) {
    printf("  %s ", opening);
    print_name(at->cell);
    printf(": ");
    print_program_time(given, at->cell);
    printf(" of CPU time (an estimate)");
    if (at->pause_ns > 0) printf(", with pauses of up to %s", units_duration((uint64_t)at->pause_ns).text);
    puts(at->cell->leaked_bytes > 0 ? ", if it may leak its cycles." : ".");
}

static void print_headlines(const advice *given) {
    if (!given->program.own || given->fitting_count == 0) return;
    print_headline(given, "Use", given->fitting);
    const point *automatic = advice_best_reclaiming(given);
    if (automatic && automatic != given->fitting)
        print_headline(given,
                       given->fitting->cell->leaked_bytes > 0 ? "To reclaim cycles too, use"
                                                              : "To stop freeing by hand, use",
                       automatic);
}

static void print_settings(const summary_cell *cell) {
    const char *separator = "    settings: ", *key;
    json_t *settings = cell->first->collector_settings, *value;
    json_object_foreach(settings, key, value) {
        char *text = json_is_string(value) ? text_copy(json_string_value(value))
                                           : memory_require(json_dumps(value, JSON_ENCODE_ANY));
        output_text("%s%s=%s", separator, key, text);
        free(text);
        separator = ",";
    }
    if (json_object_size(settings) > 0) putchar('\n');
}

static void print_point(const advice *given, const point *at) {
    const summary_cell *cell = at->cell;
    printf("    ");
    print_name(cell);
    printf(": ");
    if (given->program.own) {
        print_program_time(given, cell);
        printf("\n      replay's ");
    }
    printf("CPU time %s", units_duration((uint64_t)cell->cpu_ns.value).text);
    if (estimate_has_interval(cell->cpu_ns))
        printf(" [%s, %s]", units_duration((uint64_t)cell->cpu_ns.low).text,
               units_duration((uint64_t)cell->cpu_ns.high).text);
    const double pause_ns = summary_cell_longest_pause(cell);
    if (pause_ns == 0) printf(", no pause");
    if (pause_ns > 0)
        printf(", longest pause %s (%s)", units_duration((uint64_t)pause_ns).text,
               isnan(cell->filtered_max_pause_ns) ? "raw" : "filtered");
    putchar('\n');
    text_list caveats = advice_caveats(given, at);
    for (size_t i = 0; i < caveats.count; i++) print_line("      ", caveats.items[i]);
    text_list_free(&caveats);
}

static void print_runners_up(const advice *given) {
    if (given->fitting_count > 1) puts("  Runners-up:");
    for (size_t i = 1; i < given->fitting_count; i++) {
        const standing_behind behind = advice_standing(given, &given->fitting[i]);
        const verdict found = behind.found;
        print_point(given, &given->fitting[i]);
        printf("      %s times the fastest's %s%s\n", output_ratio(behind.ratio).text,
               given->program.own ? "replay" : "time",
               found == VERDICT_UNTESTED       ? ", from too few repeats to tell"
               : found == VERDICT_WITHIN_NOISE ? ": within noise"
                                               : "");
    }
}

static bool has_clear_winner(const advice *given) {
    for (size_t i = 1; i < given->fitting_count; i++)
        if (advice_standing(given, &given->fitting[i]).found != VERDICT_HIGHER) return false;
    return true;
}

static void print_excess(double share, const char *limited) {
    if (!(share > 1) || !isfinite(share)) return;
    if (share < 10)
        printf("      %.2f times the limit on %s\n", share, limited);
    else
        printf("      %s times the limit on %s\n", units_ratio(share).text, limited);
}

static void print_closest(const advice *given) {
    puts("  Closest:");
    print_point(given, &given->closest);
    print_excess(advice_memory_share(given->closest.cell, given->wanted), "memory");
    print_excess(advice_pause_share(&given->closest, given->wanted), "pauses");
    print_settings(given->closest.cell);
}

static void print_doubts(const answer *reply, const advice *given) {
    text_list doubts = advice_doubts(given);
    if (doubts.count + reply->notes.count > 0) puts("  Before you act on this:");
    for (size_t i = 0; i < reply->notes.count; i++) print_line("    ", reply->notes.items[i]);
    for (size_t i = 0; i < doubts.count; i++) print_line("    ", doubts.items[i]);
    text_list_free(&doubts);
}

static void print_basis(const advice *given) {
    const program_time *program = &given->program;
    if (answer_left_out(given->workload)) print_line("  ", answer_left_out(given->workload));
    if (program->own) {
        output_text("  The estimates take %s%% of the program's time to be its allocator's, as %s's replay "
                    "suggests.",
                    units_digits(100 * program->own_share, 2).text, program->own->collector->name);
        putchar('\n');
    } else if (given->workload->first->trace_digest) {
        puts(
            "  The program's own time is not known. These times are of its allocation alone, which magnifies "
            "their differences.");
    }
}

static void print_advice(const answer *reply, const advice *given) {
    print_line("", given->workload->label);
    print_headlines(given);
    if (given->fitting_count == 0) puts("  None of the measured collectors meets the limits.");
    if (given->fitting_count > 0) {
        puts(has_clear_winner(given) ? "  Fastest:" : "  Fastest as measured, but not beyond noise:");
        print_point(given, given->fitting);
        print_settings(given->fitting[0].cell);
    }
    if (given->closest.cell) print_closest(given);
    print_doubts(reply, given);
    print_runners_up(given);
    if (given->rejected_count > 0) puts("  Ruled out:");
    for (size_t i = 0; i < given->rejected_count; i++) {
        output_text("    %s: %s", given->rejected[i].collector, given->rejected[i].reason);
        putchar('\n');
    }
    print_basis(given);
    putchar('\n');
}

void answer_print_text(const answer *reply) {
    for (size_t i = 0; i < reply->results->workload_count; i++) print_advice(reply, &reply->given[i]);
    const limits wanted = reply->wanted;
    printf("Largest heap: %s. Longest pause: %s. Intervals are 95%%.\n",
           wanted.memory_bytes ? units_bytes(wanted.memory_bytes).text : "any",
           wanted.pause_ns ? units_duration(wanted.pause_ns).text : "any");
    if (!reply->folder) return;
    output_text("The runs and the report are in %s", reply->folder);
    putchar('\n');
}
