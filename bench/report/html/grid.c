#include "bench/report/html/grid.h"

#include "bench/report/escape.h"
#include "bench/report/prose/verdicts.h"
#include "bench/report/show.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum { TAB_PAIRS = ASPECTS, TABS, SHADES = 6, MOST_SQUARES = 4000, MOST_COLUMNS = 600, MOST_PAIRED = 32 };
/* With more columns, a narrow page turns the grid on its side, and a wide one slants the headings. */
enum { FEW_COLUMNS = 4 };

static const struct {
    const char *name, *guide, *total;
    double bounds[SHADES - 1]; /* between the shades, of which the first is the best */
} tabs[TABS] = {
    [ASPECT_TIME] = {"Time", "CPU time over the best on each workload", "mean", {1.05, 1.25, 1.5, 2, 3}},
    [ASPECT_PAUSE] = {"Pauses", "Longest pause in ms; raw ones in italics", "longest", {0.3, 1, 3, 10, 30}},
    [ASPECT_MEMORY] = {"Memory",
                       "Tightest heap tried that is enough, over the live data",
                       "mean",
                       {1.3, 1.6, 2.1, 3.1, 4.1}},
    [TAB_PAIRS] = {"Pairs",
                   "The row's CPU time over the column's; in italics within noise",
                   NULL,
                   {0.5, 0.8, 1, 1.25, 2}},
};

static size_t shade_of(size_t tab, double value) {
    size_t shade = 0;
    while (shade < SHADES - 1 && value > tabs[tab].bounds[shade]) shade++;
    return shade;
}

/* Takes `tip`. The figure has three characters or so, to suit a narrow column. */
static void write_square(FILE *stream, size_t tab, const char *classes, double value, char *tip) {
    fprintf(stream, "<td class='s%zu %s' title='", shade_of(tab, value), classes);
    escape_html(stream, tip);
    if (value > 0 && value < 0.05)
        fputs("'><u>&lt;.1</u>", stream);
    else if (tab == ASPECT_MEMORY && value < 2)
        fprintf(stream, "'><u>%.3g</u>", value);
    else
        fprintf(stream, "'><u>%.*f</u>", value > 0 && value < 9.95, value);
    free(tip);
}

static void write_blank(FILE *stream, const summary_cell *cell) {
    const bool failed = cell && cell->status != RUN_OK && cell->status != RUN_UNSUPPORTED;
    char *why = !cell || cell->status == RUN_OK ? text_copy(cell_outcome(cell))
                                                : show_failure(cell->status, cell->reason);
    fprintf(stream, "<td class=%s title='", failed ? "fail" : "none");
    escape_html(stream, why);
    fprintf(stream, "'>%s", failed ? "✕" : cell && cell->status == RUN_UNSUPPORTED ? "–" : "·");
    free(why);
}

static void write_result(FILE *stream, const overview *view, aspect which, const standing *each,
                         size_t index) {
    const summary_cell *cell =
        which == ASPECT_MEMORY ? series_tightest(each->series[index], NULL) : standing_cell(each, index);
    if (!summary_cell_is_timed(cell)) {
        write_blank(stream, standing_cell(each, index));
        return;
    }
    const double leaked = series_leaked_bytes(each->series[index]);
    char *leak = leaked > 0 ? text_format("; it leaks %s", show_bytes(leaked).text) : text_copy("");
    const char *classes = leaked > 0 ? "leak" : "";
    const estimate pause = cell_pause(cell);
    const bool has_multiple =
        which == ASPECT_MEMORY && each->collector->ranked && !isnan(cell->heap_multiple);
    if (which == ASPECT_TIME) {
        const summary_cell *best = view->fastest[index] ? view->fastest[index] : cell;
        const estimate ratio = summary_cpu_ratio(cell, best);
        write_square(stream, which, classes, ratio.value,
                     text_format("%s%s%s, %s in %s%s",
                                 cell == best ? "the best" : show_estimate(ratio, show_ratio).text,
                                 cell == best ? "" : " times ", cell == best ? "" : best->collector->name,
                                 show_estimate(cell->cpu_ns, show_time).text, show_cell_heap(cell).text,
                                 leak));
    } else if (which == ASPECT_PAUSE && estimate_is_known(pause)) {
        const bool raw = summary_cell_pause_is_raw(cell) && pause.value > 0;
        write_square(stream, which,
                     !raw         ? classes
                     : leaked > 0 ? "leak loose"
                                  : "loose",
                     pause.value / 1e6,
                     text_format("%s%s%s", show_pause_estimate(pause).text, raw ? " raw" : "", leak));
    } else if (has_multiple && view->has_several_heaps && each->series[index]->cell_count == 1) {
        fprintf(stream, "<td class='none %s' title='%s, the only heap tried%s'><u>≤%.3g</u>", classes,
                show_cell_heap(cell).text, leak, cell->heap_multiple);
    } else if (has_multiple) {
        write_square(stream, which, classes, cell->heap_multiple,
                     text_format("%s%s%s", show_cell_heap(cell).text,
                                 cell == each->series[index]->cells ? ", the tightest tried" : "", leak));
    } else {
        fputs("<td class=none title='no such figure'>·", stream);
    }
    free(leak);
}

static void write_pair(FILE *stream, const overview *view, const standing *each, const standing *other,
                       const palette *looks) {
    const pairing pair = overview_pair(view, ASPECT_TIME, each, other);
    const size_t owner = palette_look(looks, other->collector).owner;
    if (each == other || pair.workloads == 0) {
        fprintf(stream, "<td class='none c c%zu'>·", owner);
        return;
    }
    const bool differ = estimate_verdict(pair.ratio, 1) >= VERDICT_LOWER;
    char *classes = text_format("c c%zu%s", owner, differ ? "" : " loose");
    write_square(stream, TAB_PAIRS, classes, pair.ratio.value,
                 text_format("%s on the %zu that both finished", show_estimate(pair.ratio, show_ratio).text,
                             pair.workloads));
    free(classes);
}

static void write_total(FILE *stream, const overview *view, aspect which, const standing *each) {
    static show_function *const shows[ASPECTS] = {show_ratio, show_pause, show_multiple};
    const estimate total =
        which == ASPECT_MEMORY && !each->collector->ranked ? estimate_unknown() : each->figures[which];
    const size_t covered = standing_covers(each, which);
    char *handicap = standing_handicap(view, each);
    const bool raw = which == ASPECT_PAUSE && each->pause_is_raw && total.value > 0;
    fprintf(stream, "<td class='total%s' title='%s%s'><b>%s</b>", raw ? " loose" : "",
            show_estimate(total, shows[which]).text, raw ? " raw" : "", shows[which](total.value).text);
    fprintf(stream, "<td class='covers%s' title='covers %zu of %zu workloads%s%s'><b>%zu/%zu</b>",
            each->failed || each->leaked ? " flawed" : "", covered, view->workload_count,
            *handicap ? "; it " : "", handicap, covered, view->workload_count);
    free(handicap);
}

/* Its name with only the settings that tell it from others of that name. The caller frees it. */
static char *short_label(const overview *view, const char *label) {
    const size_t stem = strcspn(label, ":");
    if (!label[stem]) return text_copy(label);
    text_list settings = text_list_split(label + stem + 1), telling = {0};
    for (size_t i = 0; i < settings.count; i++) {
        bool tells = false;
        FOR_EACH_IN (other, view->workloads, view->workload_count) {
            if (strcspn(other->label, ":") != stem || strncmp(other->label, label, stem) != 0) continue;
            text_list others = text_list_split(other->label + stem + (other->label[stem] != '\0'));
            tells |= !text_list_has(&others, settings.items[i]);
            text_list_free(&others);
        }
        if (tells) text_list_add(&telling, "%s", settings.items[i]);
    }
    char *rest = text_list_join(&telling, ","),
         *words = text_format("%.*s%s%s", (int)stem, label, *rest ? ":" : "", rest);
    free(rest);
    text_list_free(&settings);
    text_list_free(&telling);
    return words;
}

static void write_headings(FILE *stream, const overview *view, size_t tab, const palette *looks) {
    fputs("<thead><tr><td>", stream);
    if (tab != TAB_PAIRS)
        fprintf(stream, "<th class=total>%s<th class=covers>%s", tabs[tab].total,
                tab == ASPECT_MEMORY ? "counted" : "finished");
    for (size_t i = 0; tab != TAB_PAIRS && i < view->workload_count; i++) {
        const char *label = view->workloads[i].label;
        char *brief = view->workload_count > FEW_COLUMNS ? short_label(view, label) : text_copy(label);
        fputs("<th title='", stream);
        escape_html(stream, label);
        fprintf(stream, "'><a href=#workload-%zu>", i + 1);
        escape_html(stream, brief);
        fputs("</a>", stream);
        free(brief);
    }
    FOR_EACH_IN (each, view->standings, tab == TAB_PAIRS ? view->standing_count : 0) {
        fprintf(stream, "<th class='c c%zu'><span>", palette_look(looks, each->collector).owner);
        escape_html(stream, each->collector->name);
        fputs("</span>", stream);
    }
}

static void write_key(FILE *stream, size_t tab) {
    fprintf(stream, "<p class=key><b>%s</b> <span>", tabs[tab].guide);
    for (size_t i = 0; i < SHADES; i++)
        fprintf(stream, "<i class=s%zu>%s%g</i>", i, i < SHADES - 1 ? "≤" : "&gt;",
                tabs[tab].bounds[i < SHADES - 1 ? i : i - 1]);
    fputs(tab == TAB_PAIRS
              ? "</span></p>\n"
              : "</span> <span><i class=fail>✕</i> failed</span> <span><i class='s5 leak'>&nbsp;</i> "
                "leaks</span> <span>– unsupported</span> <span>· not run</span></p>\n",
          stream);
}

static void write_tab(FILE *stream, const overview *view, size_t tab, const palette *looks) {
    const size_t columns = tab == TAB_PAIRS ? view->standing_count : view->workload_count;
    fprintf(stream, "<div class=tab%zu>", tab);
    write_key(stream, tab);
    fprintf(stream, "<div class=scroll><table class='grid%s%s' style=--columns:%zu;--rows:%zu tabindex=0>",
            columns > FEW_COLUMNS ? " wide" : "", tab == TAB_PAIRS ? " pairs" : "", columns,
            view->standing_count);
    write_headings(stream, view, tab, looks);
    fputs("<tbody>\n", stream);
    FOR_EACH_IN (each, view->standings, view->standing_count) {
        const look style = palette_look(looks, each->collector);
        const bool begins_role = each > view->standings && each[-1].role != each->role;
        fprintf(stream, "<tr class='c c%zu%s%s'><th><span>", style.owner,
                each->role == ROLE_CONTENDER ? "" : " out", begins_role ? " first" : "");
        look_write_marker(stream, style);
        escape_html(stream, each->collector->name);
        fputs("</span>", stream);
        if (tab != TAB_PAIRS) write_total(stream, view, (aspect)tab, each);
        for (size_t i = 0; i < columns; i++) {
            if (tab == TAB_PAIRS)
                write_pair(stream, view, each, &view->standings[i], looks);
            else
                write_result(stream, view, (aspect)tab, each, i);
        }
        putc('\n', stream);
    }
    fputs("</table></div></div>\n", stream);
}

void grid_write(page *sheet, const overview *view, const palette *looks) {
    FILE *stream = sheet->stream;
    if (view->standing_count * view->workload_count > MOST_SQUARES || view->workload_count > MOST_COLUMNS) {
        page_text(sheet, "p class=note",
                  "There are too many collectors and workloads for one picture of them all.");
        return;
    }
    const size_t count = view->standing_count > 1 && view->standing_count <= MOST_PAIRED ? TABS : TAB_PAIRS;
    fputs("<div class=picture><div class=tabs role=radiogroup aria-label='Figure to show'>", stream);
    for (size_t tab = 0; tab < count; tab++)
        fprintf(stream, "<label><input type=radio name=tab id=tab%zu%s>%s</label>", tab,
                tab ? "" : " checked", tabs[tab].name);
    fputs("</div>\n", stream);
    for (size_t tab = 0; tab < count; tab++) write_tab(stream, view, tab, looks);
    if (view->contender_count < view->standing_count)
        page_text(
            sheet, "p class=note",
            "Collectors in italics cannot win a verdict: they need manual frees, fail, leak, ran too few "
            "workloads or have no heap limit. A mean covers the workloads that its collector finished.");
    fputs("</div>\n", stream);
}
