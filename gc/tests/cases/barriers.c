/* A test of the suite: it must notice a missing barrier. The mirror does the bypassing, and turns `check`
 * off, so that the model alone has to find the damage. */
#include "../support/mirror.h"

#include <signal.h>
#include <sys/wait.h>

static const suite_case *victim;

static void run_without_barriers(void) {
    mirror_bypass_barriers();
    victim->run();
}

/* Where there is no barrier to take out, the case must still pass: the bypass itself breaks nothing. */
static void expect_failure_if(bool needs_barrier, const char *name) {
    victim = suite_find(name);
    EXPECT(victim);
    /* Whether a collector's own thread is marking at the moment that matters depends on the schedule. */
    enum { SCHEDULES = 8 };
    const int attempts = suite_abilities().concurrent ? SCHEDULES : 1;
    suite_outcome outcome = {0};
    for (int attempt = 0; attempt < attempts && outcome.status == 0; attempt++) {
        if (attempt > 0) suite_random_restart(suite_seed() + (uint64_t)attempt);
        suite_isolate(run_without_barriers, &outcome);
    }
    EXPECT_THAT(!WIFSIGNALED(outcome.status) || WTERMSIG(outcome.status) != SIGALRM, "%s hung", name);
    if (needs_barrier)
        EXPECT_THAT(outcome.status != 0, "%s passes with no barrier", name);
    else
        EXPECT_THAT(outcome.status == 0, "%s fails, though no barrier was needed: %s", name, outcome.errors);
}

SUITE_CASE(the_suite_fails_when_a_barrier_is_taken_out, DEFAULT_SETTINGS) {
    const gc_abilities abilities = suite_abilities();
    const bool has_barrier = abilities.generational || abilities.incremental || abilities.counts_references;
    expect_failure_if(has_barrier, "random_with_collections_asked_for");
    if (abilities.incremental) {
        expect_failure_if(true, "only_reference_stored_into_a_black_object");
        expect_failure_if(true, "only_reference_copied_into_a_black_object");
    }
    if (abilities.generational) expect_failure_if(true, "one_slot_rewritten_across_many_collections");
}
