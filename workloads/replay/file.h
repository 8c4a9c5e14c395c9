/* Reads and writes that are whole, or else false with the cause in errno. */
#ifndef WORKLOADS_REPLAY_FILE_H
#define WORKLOADS_REPLAY_FILE_H

#include <errno.h>
#include <stdbool.h>
#include <unistd.h>

/* A write that fills the disk is short, and only the next one tells why. */
static inline bool file_write_at(int file, const void *from, size_t bytes, off_t offset) {
    for (size_t done = 0; done < bytes;) {
        const ssize_t more = pwrite(file, (const char *)from + done, bytes - done, offset + (off_t)done);
        if (more < 0) return false;
        done += (size_t)more;
    }
    return true;
}

static inline bool file_read_at(int file, void *into, size_t bytes, off_t offset) {
    const ssize_t got = pread(file, into, bytes, offset);
    if (got >= 0 && (size_t)got < bytes) errno = EIO;
    return got == (ssize_t)bytes;
}

#endif
