#include "bench/decide/answer.h"
#include "bench/decide/output.h"
#include "bench/support/memory.h"
#include "bench/support/units.h"
#include "workloads/io/count_text.h"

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
        snprintf(change.text, sizeof change.text, "%+.1f%%", percent);
    else
        snprintf(change.text, sizeof change.text, "%c%.28s%%", percent < 0 ? '-' : '+',
                 units_count((uint64_t)llround(fabs(percent))).text);
    return change;
}

static bool is_replay(const advice *given) {
    return given->workload->first->trace_digest;
}

static void print_program_time(const advice *given, const summary_cell *cell) {
    const double ratio = program_time_ratio(&given->program, cell).value;
    const units_text own = units_duration((uint64_t)given->program.cpu_ns);
    if (fabs(ratio - 1) < 0.0005)
        printf("no change in your %s", own.text);
    else
        printf("%s%s of your %s", is_replay(given) ? "about " : "", as_change(ratio).text, own.text);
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
    printf(" of %s time%s", given->cores.by_wall_time ? "wall" : "CPU",
           is_replay(given) ? " (an estimate)" : "");
    if (at->pause_ns > 0)
        printf(", with pauses of up to %s%s", units_duration((uint64_t)at->pause_ns).text,
               at->cell->work_varies ? " (raw)" : "");
    puts(at->cell->leaked_bytes > 0 ? ", if it may leak its cycles." : ".");
}

static void print_ties(const advice *given) {
    text_list names = {0};
    for (size_t i = 1; i < given->fitting_count; i++)
        if (advice_is_tie(advice_standing(given, &given->fitting[i])))
            text_list_add(&names, "%s", given->fitting[i].cell->collector->name);
    char *joined = text_list_join(&names, ", ");
    if (names.count > 0) {
        output_text("    It is a tie with %s.", joined);
        putchar('\n');
    }
    free(joined);
    text_list_free(&names);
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
        printf("\n      %s", is_replay(given) ? "replay's " : "");
    }
    printf("CPU time %s", units_duration((uint64_t)cell->cpu_ns.value).text);
    if (estimate_has_interval(cell->cpu_ns))
        printf(" [%s, %s]", units_duration((uint64_t)cell->cpu_ns.low).text,
               units_duration((uint64_t)cell->cpu_ns.high).text);
    if (estimate_is_known(cell->wall_ns))
        printf(", wall time %s", units_duration((uint64_t)cell->wall_ns.value).text);
    if (cell->threads > 1)
        printf(" with %ju threads on %ju processor%s", (uintmax_t)cell->threads, (uintmax_t)cell->processors,
               plural(cell->processors));
    if (given->cores.by_wall_time && cores_are_exceeded(given->cores, cell))
        printf(" (about %s on %ju)", units_duration((uint64_t)cores_time(given->cores, cell).value).text,
               (uintmax_t)given->cores.count);
    const double pause_ns = advice_seen_pause_ns(cell);
    if (pause_ns == 0) printf(", no pause");
    if (pause_ns > 0)
        printf(", longest pause %s (%s)", units_duration((uint64_t)pause_ns).text,
               summary_cell_pause_is_raw(cell) ? "raw" : "filtered");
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
        printf("      %s times the fastest's %s%s", output_ratio(behind.ratio).text,
               given->program.own && is_replay(given) ? "replay" : "time",
               found == VERDICT_UNTESTED       ? ", from too few repeats to tell"
               : found == VERDICT_WITHIN_NOISE ? ": a tie, within noise and the 2% that code layout can make"
                                               : "");
        if (found != VERDICT_WITHIN_NOISE && behind.is_within_replay_error)
            printf(": a tie, within a replay's error of %.0f%%%s", 100 * behind.replay_error,
                   given->program.own ? " of the program's time" : "");
        putchar('\n');
    }
}

static const char *heading_of_fastest(const advice *given) {
    const char *heading = "  Fastest:";
    for (size_t i = 1; i < given->fitting_count; i++) {
        const standing_behind behind = advice_standing(given, &given->fitting[i]);
        if (behind.found != VERDICT_HIGHER) return "  Fastest as measured, but not beyond noise:";
        if (behind.is_within_replay_error)
            heading = "  Fastest as replayed, but not beyond a replay's error:";
    }
    return heading;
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
    if (given->cores.by_wall_time)
        printf("  Collectors are judged by wall time on %ju cores.\n", (uintmax_t)given->cores.count);
    else
        printf("  Collectors are judged by the CPU time of all threads, for %ju core%s.\n",
               (uintmax_t)given->cores.count, plural(given->cores.count));
    if (program->own && program->basis != BASIS_CAPTURE) {
        printf("  Your %s is the program's time outside pauses%s.\n",
               units_duration((uint64_t)program->cpu_ns).text,
               is_replay(given) ? ", as it was measured for the trace"
                                : ", in the configuration where that is least");
    } else if (program->own) {
        output_text("  The estimates take %s%% of the program's time to be its allocator's, as %s's replay "
                    "suggests.",
                    units_digits(100 * program->own_share, 2).text, program->own->collector->name);
        putchar('\n');
    } else if (is_replay(given)) {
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
        puts(heading_of_fastest(given));
        print_point(given, given->fitting);
        print_settings(given->fitting[0].cell);
        print_ties(given);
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
