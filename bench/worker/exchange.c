#include "bench/worker/exchange.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

bool exchange_write(int descriptor, const void *bytes, size_t size, uint64_t offset, gc_error *error) {
    /* A write that is cut short gives no cause, and the next one does. */
    for (size_t done = 0; done < size;) {
        const ssize_t written =
            pwrite(descriptor, (const char *)bytes + done, size - done, (off_t)(offset + done));
        if (written < 0)
            return GC_FAIL(error, GC_ERROR_SYSTEM, "cannot write a temporary file: %s%s", strerror(errno),
                           errno == EFBIG ? "; raise the limit on a file's size (ulimit -f)" : "");
        done += (size_t)written;
    }
    return true;
}

void exchange_give_up(const gc_error *cause) {
    fprintf(stderr, "%s\n", cause->message);
    _exit(JOB_EXIT_CANNOT_MEASURE);
}

static const char *exchange_path;

void exchange_use_path(const char *path) {
    exchange_path = path;
}

static int open_exchange(gc_error *error) {
    const int file = exchange_path ? open(exchange_path, O_RDWR | O_CLOEXEC) : STDIN_FILENO;
    if (file < 0) gc_error_set(error, GC_ERROR_SYSTEM, "cannot open %s: %s", exchange_path, strerror(errno));
    return file;
}

static void close_exchange(int file) {
    if (exchange_path) close(file);
}

bool exchange_read_job(worker_job *job, gc_error *error) {
    const int file = open_exchange(error);
    if (file < 0) return false;
    const bool whole = pread(file, job, sizeof *job, 0) == sizeof *job && job->layout == JOB_LAYOUT;
    close_exchange(file);
    return whole ||
           GC_FAIL(error, GC_ERROR_SYSTEM, "a worker takes its job from the gclab that it was built with");
}

void exchange_put(const void *bytes, size_t size, uint64_t offset) {
    gc_error error;
    const int file = open_exchange(&error);
    if (file < 0 || !exchange_write(file, bytes, size, offset, &error)) exchange_give_up(&error);
    close_exchange(file);
}

void exchange_answer(const worker_result *result) {
    exchange_put(result, sizeof *result, JOB_RESULT_OFFSET);
}

void exchange_answer_and_exit(const worker_result *result) {
    exchange_answer(result);
    _exit(0);
}
