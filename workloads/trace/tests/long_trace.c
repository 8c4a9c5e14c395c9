#include "workloads/trace/tests/long_trace.h"

#include "workloads/random.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { IMMORTALS = 10, STEP_BYTES = 256 };

/* So that lines do not grow longer. */
static const uint64_t FIRST_ADDRESS = UINT64_C(0x7f0000000000);

typedef enum format_index { TEXT, RAW, INTERPRETED, VALGRIND, MTRACE, REP } format_index;

const char *const long_trace_formats[] = {"gclab-text", "heaptrack-raw", "heaptrack", "valgrind",
                                          "mtrace",     "rep",           NULL};
static const char *const headers[] = {"gclab-trace 1\n",    "v 10400 3\n", "v 10400 3\na 10 0\n",
                                      "==1== Command: a\n", "= Start\n",   "0\n0\n"};

typedef struct generator {
    format_index format;
    uint64_t born, objects;
    random_state random;
    char pending[STEP_BYTES];
    size_t taken, length;
    size_t live;
    uint64_t addresses[];
} generator;

static int print_free(format_index format, uint64_t address, char *at, size_t room) {
    if (format == TEXT) return snprintf(at, room, "free %" PRIu64 "\n", address);
    if (format == VALGRIND) return snprintf(at, room, "--1-- free(0x%" PRIX64 ")\n", address);
    if (format == REP) return snprintf(at, room, "f %" PRIu64 "\n", address);
    return snprintf(at, room, "- %s%" PRIx64 "\n", format == MTRACE ? "0x" : "",
                    format == INTERPRETED ? 0 : address);
}

static int print_allocation(format_index format, uint64_t address, uint64_t holder, char *at, size_t room) {
    if (format == TEXT)
        return snprintf(at, room, "alloc %" PRIu64 " 16\nstore %" PRIu64 " 0 %" PRIu64 "\n", address, holder,
                        address);
    if (format == RAW) return snprintf(at, room, "+ 10 0 %" PRIx64 "\n", address);
    if (format == VALGRIND) return snprintf(at, room, "--1-- malloc(16) = 0x%" PRIX64 "\n", address);
    if (format == MTRACE) return snprintf(at, room, "+ 0x%" PRIx64 " 0x10\n", address);
    return format == REP ? snprintf(at, room, "a %" PRIu64 " 16\n", address) : snprintf(at, room, "+ 0\n");
}

static void generate(generator *trace) {
    const size_t place = trace->born < trace->live
                             ? trace->born
                             : IMMORTALS + random_below(&trace->random, trace->live - IMMORTALS);
    const uint64_t old = trace->addresses[place];
    trace->addresses[place] = FIRST_ADDRESS + ++trace->born * 16;
    trace->taken = 0;
    trace->length = old ? (size_t)print_free(trace->format, old, trace->pending, STEP_BYTES) : 0;
    trace->length +=
        (size_t)print_allocation(trace->format, trace->addresses[place], trace->addresses[place % IMMORTALS],
                                 trace->pending + trace->length, STEP_BYTES - trace->length);
}

static ssize_t read_bytes(void *cookie, char *buffer, size_t bytes) {
    generator *trace = cookie;
    if (trace->taken == trace->length && trace->born < trace->objects) generate(trace);
    if (bytes > trace->length - trace->taken) bytes = trace->length - trace->taken;
    memcpy(buffer, trace->pending + trace->taken, bytes);
    trace->taken += bytes;
    return (ssize_t)bytes;
}

static int close_trace(void *cookie) {
    free(cookie);
    return 0;
}

FILE *long_trace_open(const char *format, uint64_t objects, size_t live) {
    generator *trace = calloc(1, sizeof *trace + live * sizeof *trace->addresses);
    if (!trace) abort();
    while (trace->format < REP && strcmp(long_trace_formats[trace->format], format) != 0) trace->format++;
    trace->objects = objects;
    trace->live = live;
    trace->length = (size_t)snprintf(trace->pending, STEP_BYTES, "%s", headers[trace->format]);
    return fopencookie(trace, "r", (cookie_io_functions_t){.read = read_bytes, .close = close_trace});
}
