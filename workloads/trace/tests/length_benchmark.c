/* The memory and time of converting a trace, and one ten times as long with as much live. */
#include "workloads/trace/reader.h"
#include "workloads/trace/tests/long_trace.h"
#include "workloads/trace/writer.h"

#include <err.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LIVE = 50000, SHORT = 1000000, LONG = 10 * SHORT };

typedef struct cost {
    double mebibytes, seconds;
} cost;

static void convert(FILE *input, FILE *output) {
    gc_error error;
    trace_reader *reader = trace_reader_adopt(input, "input", &error);
    trace_writer *writer = reader ? trace_writer_open(output, "output", TRACE_FORM_BINARY, &error) : NULL;
    if (!writer) errx(EXIT_FAILURE, "%s", error.message);
    trace_batch batch;
    trace_step step;
    while ((step = trace_reader_take(reader, &batch, &error)) == TRACE_STEP_EVENT &&
           trace_writer_put_all(writer, batch.events, batch.count, &error))
        continue;
    if (step != TRACE_STEP_END || !trace_writer_finish(writer, NULL, &error))
        errx(EXIT_FAILURE, "%s", error.message);
    trace_writer_close(writer);
    trace_reader_close(reader);
}

static FILE *temporary(void) {
    FILE *file = tmpfile();
    if (!file) err(EXIT_FAILURE, "a temporary file");
    return file;
}

/* Closes `input`. */
static cost measure(FILE *input, FILE *output) {
    rewind(input);
    fflush(NULL);
    const pid_t child = fork();
    if (child == 0) {
        convert(input, output);
        _exit(EXIT_SUCCESS);
    }
    int status;
    struct rusage used;
    if (child < 0 || wait4(child, &status, 0, &used) != child || status != 0)
        errx(EXIT_FAILURE, "a conversion failed");
    fclose(input);
    return (cost){(double)used.ru_maxrss / 1024,
                  (double)(used.ru_utime.tv_sec + used.ru_stime.tv_sec) +
                      (double)(used.ru_utime.tv_usec + used.ru_stime.tv_usec) / 1e6};
}

/* Making the trace is not part of the cost. */
static FILE *written(const char *format, uint64_t objects) {
    FILE *source = long_trace_open(format, objects, LIVE), *file = temporary();
    char bytes[BUFSIZ];
    for (size_t count; (count = fread(bytes, 1, sizeof bytes, source)) > 0;)
        if (fwrite(bytes, 1, count, file) != count) err(EXIT_FAILURE, "a temporary file");
    fclose(source);
    return file;
}

static void print_row(const char *format, const cost costs[2]) {
    printf("%-14s %7.1f %7.1f %6.2fx %8.2f %7.2f %6.1fx\n", format, costs[0].mebibytes, costs[1].mebibytes,
           costs[1].mebibytes / costs[0].mebibytes, costs[0].seconds, costs[1].seconds,
           costs[1].seconds / costs[0].seconds);
}

int main(void) {
    printf("Converting %d and %d objects, %d of them live. The targets are 1.5x and 11x.\n", SHORT, LONG,
           LIVE);
    printf("%-14s %23s %24s\n", "format", "peak MiB", "CPU seconds");
    FILE *nowhere = fopen("/dev/null", "we");
    for (const char *const *format = long_trace_formats; *format; format++) {
        cost text[2], binary[2];
        const bool also_binary = format == long_trace_formats;
        for (size_t i = 0; i < 2; i++) {
            FILE *output = also_binary ? temporary() : nowhere;
            text[i] = measure(written(*format, i ? LONG : SHORT), output);
            if (also_binary) binary[i] = measure(output, nowhere);
        }
        if (also_binary) print_row("gclab", binary);
        print_row(*format, text);
    }
    fclose(nowhere);
    return EXIT_SUCCESS;
}
