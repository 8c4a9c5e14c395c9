#include "suite.h"

#include <fnmatch.h>
#include <getopt.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>

static const char USAGE[] =
    "usage: %s [OPTION...] [CASE...]\n"
    "  CASE             a name, or a pattern such as 'random_*'\n"
    "  --seed N         the first seed; 1\n"
    "  --seeds N        how many seeds to try; 1\n"
    "  --settings TEXT  only these settings; '' is the defaults\n"
    "  --verbose        name every case, with its CPU time\n"
    "  --no-fork        run one case in this process, for a debugger\n"
    "  --soak N         run N operations of the threaded random mutator, and no case\n";

enum { WRONG_USAGE = 2 };

typedef struct request {
    const char *program;
    uint64_t first_seed, seeds;
    const char *settings;
    bool verbose, no_fork;
    char *const *names; /* ends with a null */
} request;

typedef struct tally {
    unsigned passed, failed, skipped;
} tally;

static suite_case *cases;
static const suite_variant *this_variant;
static uint64_t this_seed, soak_operations;
static unsigned short random_state[3];

void suite_register(suite_case *test) {
    suite_case **place = &cases;
    while (*place && strcmp((*place)->name, test->name) < 0) place = &(*place)->next;
    test->next = *place;
    *place = test;
}

const suite_case *suite_find(const char *name) {
    const suite_case *test = cases;
    while (test && fnmatch(name, test->name, 0) != 0) test = test->next;
    return test;
}

const suite_variant *suite_this_variant(void) {
    return this_variant;
}

uint64_t suite_seed(void) {
    return this_seed;
}

uint64_t suite_soak_operations(void) {
    return soak_operations;
}

void suite_random_restart(uint64_t seed) {
    /* Neighbouring seeds would otherwise start alike. */
    const uint64_t spread = seed * UINT64_C(0x9e3779b97f4a7c15) >> 16;
    memcpy(random_state, &spread, sizeof random_state);
}

size_t suite_random(size_t bound) {
    return (size_t)nrand48(random_state) * bound >> 31;
}

static double children_cpu_ms(void) {
    struct rusage usage;
    EXPECT(getrusage(RUSAGE_CHILDREN, &usage) == 0);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) * 1e3 +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e3;
}

static void run_case(const request *asked, const suite_case *test, tally *counts) {
    suite_random_restart(this_seed);
    if (asked->no_fork) {
        test->run();
        exit(EXIT_SUCCESS);
    }
    const double start_ms = children_cpu_ms();
    suite_outcome outcome;
    suite_isolate(test->run, &outcome);
    if (WIFEXITED(outcome.status) && WEXITSTATUS(outcome.status) == SUITE_SKIPPED) {
        counts->skipped++;
    } else if (outcome.status == 0) {
        counts->passed++;
        if (asked->verbose)
            printf("ok %6.0f ms %s %s\n", children_cpu_ms() - start_ms, test->name, this_variant->settings);
    } else {
        counts->failed++;
        printf("FAILED: %s --seed %" PRIu64 " --settings '%s' %s\n%s", asked->program, this_seed,
               this_variant->settings, test->name, outcome.errors);
        if (WIFSIGNALED(outcome.status)) puts(strsignal(WTERMSIG(outcome.status)));
    }
}

static bool is_named(const request *asked, const suite_case *test) {
    for (char *const *name = asked->names; *name; name++)
        if (fnmatch(*name, test->name, 0) == 0) return true;
    return !*asked->names;
}

static bool names_are_known(char *const *names) {
    for (; *names; names++) {
        if (suite_find(*names)) continue;
        fprintf(stderr, "there is no case '%s'; there are:\n", *names);
        for (const suite_case *test = cases; test; test = test->next) fprintf(stderr, "  %s\n", test->name);
        return false;
    }
    return true;
}

static bool read_number(const char *text, uint64_t *number) {
    char *end = NULL;
    *number = strtoull(text, &end, 10);
    return end != text && !*end;
}

static bool read_request(int argc, char **argv, request *asked) {
    static const struct option options[] = {
        {"seed", required_argument, NULL, 's'},
        {"seeds", required_argument, NULL, 'n'},
        {"settings", required_argument, NULL, 't'},
        {"verbose", no_argument, NULL, 'v'},
        {"no-fork", no_argument, NULL, 'f'},
        {"soak", required_argument, NULL, 'k'},
        {0},
    };
    *asked = (request){.program = argv[0], .first_seed = 1, .seeds = 1};
    for (int option; (option = getopt_long(argc, argv, "", options, NULL)) != -1;) {
        if (option == '?') return false;
        if (option == 's' && !read_number(optarg, &asked->first_seed)) return false;
        if (option == 'n' && !read_number(optarg, &asked->seeds)) return false;
        if (option == 'k' && (!read_number(optarg, &soak_operations) || !soak_operations)) return false;
        if (option == 't') asked->settings = optarg;
        asked->verbose |= option == 'v';
        asked->no_fork |= option == 'f';
    }
    asked->names = &argv[optind];
    if (soak_operations) {
        static char name[] = "threads_soak", *const names[] = {name, NULL};
        asked->names = names;
        asked->no_fork = true;
        return optind == argc;
    }
    return asked->seeds > 0 && (!asked->no_fork || argc - optind == 1);
}

int main(int argc, char **argv) {
    request asked;
    if (!read_request(argc, argv, &asked)) {
        fprintf(stderr, USAGE, argv[0]);
        return WRONG_USAGE;
    }
    if (!names_are_known(asked.names)) return WRONG_USAGE;

    static suite_variant variants[SUITE_MAX_VARIANTS];
    const gc_collector *collector = gc_this_collector();
    const size_t variant_count = asked.settings ? 1 : suite_list_variants(collector->settings, variants);
    gc_error error;
    if (asked.settings && !suite_read_variant(collector->settings, asked.settings, variants, &error)) {
        fprintf(stderr, "%s\n", error.message);
        return WRONG_USAGE;
    }

    tally counts = {0};
    for (this_seed = asked.first_seed; this_seed - asked.first_seed < asked.seeds; this_seed++) {
        printf("%s, seed %" PRIu64 ", %zu variants of its settings\n", collector->name, this_seed,
               variant_count);
        for (this_variant = variants; this_variant < variants + variant_count; this_variant++)
            for (const suite_case *test = cases; test; test = test->next)
                if (test->scope >= this_variant->scope && is_named(&asked, test))
                    run_case(&asked, test, &counts);
    }
    printf("cases: %u ok, %u wrong, %u do not apply\n", counts.passed, counts.failed, counts.skipped);
    return counts.failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
