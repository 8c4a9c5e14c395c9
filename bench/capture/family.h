/* capture --children: a trace for each process that the program starts, and for the program.
 *
 * Each process asks at the lobby for a channel, and gclab forks a reader for it. */
#ifndef BENCH_CAPTURE_FAMILY_H
#define BENCH_CAPTURE_FAMILY_H

#include "bench/capture/request.h"
#include "bench/capture/subject.h"

/* Returns when the program has ended. False if a trace could not be written, or there is none. */
bool family_capture(const capture_request *request, subject *program, gc_error *error);

#endif
