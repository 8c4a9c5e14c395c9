#include "bench/worker/exchange.h"

#include <errno.h>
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

void exchange_put(const void *bytes, size_t size, uint64_t offset) {
    gc_error error;
    if (!exchange_write(STDIN_FILENO, bytes, size, offset, &error)) exchange_give_up(&error);
}

void exchange_answer(const worker_result *result) {
    exchange_put(result, sizeof *result, JOB_RESULT_OFFSET);
}

void exchange_answer_and_exit(const worker_result *result) {
    exchange_answer(result);
    _exit(0);
}
