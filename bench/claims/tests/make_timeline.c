/* usage: make-timeline FILE REQUEST_NS PAUSE_NS EVERY
 * A side file of 2,000 equal requests, with a pause in one of EVERY. */
#include "bench/record/timeline.h"

#include <stdlib.h>

enum { REQUESTS = 2000 };

int main(int argc, char **argv) {
    if (argc != 5) return EXIT_FAILURE;
    const uint64_t request_ns = strtoull(argv[2], NULL, 10), pause_ns = strtoull(argv[3], NULL, 10);
    const uint64_t every = strtoull(argv[4], NULL, 10);
    static timeline_pause pauses[REQUESTS];
    static uint64_t ends_ns[REQUESTS];
    timeline line = {.pauses = pauses, .request_ends_ns = ends_ns, .request_count = REQUESTS};
    for (size_t i = 0; i < REQUESTS; i++) {
        if (i % every == 0) {
            pauses[line.pause_count++] = (timeline_pause){line.wall_ns + 1, pause_ns};
            line.wall_ns += pause_ns;
        }
        ends_ns[i] = line.wall_ns += request_ns;
    }
    return timeline_write(&line, argv[1], NULL) ? EXIT_SUCCESS : EXIT_FAILURE;
}
