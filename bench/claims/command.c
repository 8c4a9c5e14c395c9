/* gclab claims */
#include "bench/claims/output/output.h"
#include "bench/claims/output/plot.h"
#include "bench/claims/output/words.h"
#include "bench/compare/storage/folder.h"
#include "bench/report/edition.h"
#include "bench/report/escape.h"
#include "bench/support/folders.h"
#include "bench/support/memory.h"
#include "bench/support/message.h"
#include "bench/support/options.h"

#include <stdlib.h>
#include <string.h>
#include <time.h>

static const char HELP[] =
    "usage: gclab claims [--list] [--only NAME] [--out DIR] [--no-run]\n"
    "\n"
    "Tests well-known claims about garbage collection on this machine, each by a rule fixed in advance,\n"
    "and writes claims.html, claims.md, claims.json and plots/. All of them take several minutes.\n"
    "\n"
    "  --list          name the claims\n"
    "  --only NAME     test this claim alone, or several with commas between them\n"
    "  -o, --out DIR   where results go; by default a new folder under results/. Runs that are\n"
    "                  already there are kept, so the same command goes on after a stop\n"
    "  --no-run        judge the runs that are in --out, and make none\n"
    "\n"
    "A claim that does not hold is a result. The exit status is 1 if an experiment could not be started,\n"
    "or a run crashed, timed out or gave a wrong result.\n";

typedef struct claim_list {
    hearing *hearings;
    size_t count;
} claim_list;

/* All of them, where no name is given. */
static claim_list choose_claims(const text_list *names) {
    const claim *const tables[] = {textbook_claims, published_claims, NULL};
    claim_list list = {0};
    for (const claim *const *table = tables; *table; table++)
        for (const claim *each = *table; each->name; each++) {
            if (names->count > 0 && !text_list_has(names, each->name)) continue;
            list.hearings = memory_resized(list.hearings, list.count + 1, sizeof *list.hearings);
            list.hearings[list.count++] = (hearing){each};
        }
    return list;
}

static exit_status check_names(const text_list *names) {
    const claim_list all = choose_claims(&(text_list){0});
    text_list known = {0};
    FOR_EACH_IN (each, all.hearings, all.count) text_list_add(&known, "%s", each->claim->name);
    char *choices = text_list_join(&known, ", ");
    exit_status status =
        names->count ? EXIT_DONE : message_usage("--only names no claim; choose from %s", choices);
    for (size_t i = 0; i < names->count && status == EXIT_DONE; i++)
        if (!text_list_has(&known, names->items[i]))
            status = message_usage("unknown claim '%.200s'; choose from %s", names->items[i], choices);
    free(choices);
    text_list_free(&known);
    free(all.hearings);
    return status;
}

static void print_title(const claim *subject) {
    printf("%-21s %s", subject->name, subject->title);
    if (subject->source) printf(" (%s)", subject->source);
    putchar('\n');
}

static void print_verdicts(const claim_list *list, const evidence *all) {
    FOR_EACH_IN (heard, list->hearings, list->count) {
        print_title(heard->claim);
        for (size_t i = 0; i < heard->count; i++) {
            const ruling *made = &heard->rulings[i];
            char *found = ruling_words(made);
            printf("  %-19s %s: ", outcome_words[made->outcome], made->part->statement);
            escape_terminal(stdout, found);
            putchar('\n');
            free(found);
        }
        putchar('\n');
    }
    for (size_t i = 0; i < all->scope.count; i++) {
        escape_terminal(stdout, all->scope.items[i]);
        putchar('\n');
    }
    char *tally = tally_words(list->hearings, list->count), *place = text_printable(all->directory);
    printf("%s\nReport: %s/claims.html\n", tally, place);
    free(tally);
    free(place);
}

static bool hear(claim_list *list, evidence *all, gc_error *error) {
    FOR_EACH_IN (heard, list->hearings, list->count) {
        if (all->may_run)
            message_note("claim %zu of %zu: %s", (size_t)(heard - list->hearings) + 1, list->count,
                         heard->claim->name);
        FOR_EACH_PART (part, heard->claim)
            if (part->trial && !evidence_gather(all, part->trial, error)) return false;
        *heard = hearing_of(heard->claim, all);
    }
    evidence_close(all);
    return true;
}

static bool write_file(const docket *cases, edition *files, const char *name, docket_writer *write,
                       gc_error *error) {
    FILE *stream = edition_add(files, name, error);
    if (stream) write(cases, stream);
    return stream != NULL;
}

static bool write_files(const claim_list *list, evidence *all, gc_error *error) {
    edition files;
    const docket cases = {list->hearings, list->count, all, &files.plots};
    bool written = edition_open(&files, all->directory, error);
    for (size_t i = 0; i < list->count && written; i++)
        written = gallery_add(&files.plots, i, list->hearings[i].claim->name,
                              plot_hearing(&list->hearings[i]), error);
    written = written && gallery_draw(&files.plots, error);
    if (written && files.plots.trouble)
        text_list_add(&all->notes,
                      "gnuplot is missing or failed, so there are no plots. Install it (on Debian: "
                      "apt install gnuplot-nox) and run gclab claims --no-run on the same folder.");
    written = written && write_file(&cases, &files, "claims.json", docket_write_json, error) &&
              write_file(&cases, &files, "claims.md", docket_write_markdown, error) &&
              write_file(&cases, &files, "claims.html", docket_write_html, error) &&
              edition_publish(&files, error);
    edition_close(&files);
    return written;
}

static exit_status try_claims(claim_list *list, const char *out, bool may_run) {
    char dated[64];
    const time_t now = time(NULL);
    strftime(dated, sizeof dated, "results/claims-%Y%m%d-%H%M%S", localtime(&now));
    if (out && !*out) return message_usage("--out needs the name of a folder");
    if (!may_run && !(out && folder_has(out, "runs")))
        return message_usage("--no-run needs --out DIR, a folder that gclab claims has written");
    evidence all = {out ? out : dated, may_run};
    gc_error error;
    const bool done =
        folder_make(all.directory, &error) && hear(list, &all, &error) && write_files(list, &all, &error);
    if (done) print_verdicts(list, &all);
    fflush(stdout);
    for (size_t i = 0; i < all.notes.count; i++) message_warning("%s", all.notes.items[i]);
    const exit_status status = !done ? message_error(&error) : all.failed ? EXIT_FAILED : EXIT_DONE;
    FOR_EACH_IN (heard, list->hearings, list->count) hearing_free(heard);
    evidence_free(&all);
    return status;
}

static int run_claims(int argc, char **argv) {
    const char *only = NULL, *out = NULL;
    bool wants_list = false, no_run = false;
    const option_spec options[] = {{"list", .flag = &wants_list},
                                   {"only", .text = &only},
                                   {"out", 'o', .text = &out},
                                   {"no-run", .flag = &no_run},
                                   {0}};
    operands rest;
    gc_error error;
    if (!options_parse(argc, argv, options, &rest, &error)) return (int)message_error(&error);
    if (rest.count > 0)
        return (int)message_usage("unexpected '%.200s'; to test one claim, give --only NAME", rest.words[0]);
    text_list names = text_list_split(only ? only : "");
    exit_status status = only ? check_names(&names) : EXIT_DONE;
    claim_list list = choose_claims(&names);
    if (status == EXIT_DONE && !wants_list) status = try_claims(&list, out, !no_run);
    for (size_t i = 0; status == EXIT_DONE && wants_list && i < list.count; i++)
        print_title(list.hearings[i].claim);
    free(list.hearings);
    text_list_free(&names);
    return (int)status;
}

const command claims_command = {
    .name = "claims",
    .summary = "test well-known claims about garbage collection on this machine",
    .help = HELP,
    .run = run_claims,
};
