/* A neighbour that comes and goes: it copies through four times the last-level cache for a while, rests for
 * a while, and so on until it is killed. Steady load would be easier on an interval. */
#include "bench/compare/planning/large.h"
#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "workloads/random.h"

#include <signal.h>
#include <string.h>
#include <sys/prctl.h>

enum { LONGEST_BURST_NS = 600000000, LONGEST_REST_NS = 200000000 };

int main(void) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    const size_t half = 2 * large_this_machine().last_level_bytes;
    char *volatile memory = memory_zeroed(2, half);
    random_state random = random_seeded(1);
    for (;;) {
        for (const uint64_t end_ns = clock_now_ns() + random_below(&random, LONGEST_BURST_NS);
             clock_now_ns() < end_ns;) {
            memcpy(memory, memory + half, half);
            memcpy(memory + half, memory, half);
        }
        nanosleep(&(struct timespec){.tv_nsec = (long)random_below(&random, LONGEST_REST_NS)}, NULL);
    }
}
