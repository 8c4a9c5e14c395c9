#include "bench/cache/identity.h"

#include "bench/support/clock.h"
#include "bench/support/memory.h"
#include "workloads/io/checksum.h"
#include "workloads/io/progress.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { READ_BYTES = 128 << 10, SAMPLED_PLACES = 16 };

/* Linux stamps files by a clock that ticks at least 100 times a second. FAT counts in twos of seconds. */
static const uint64_t FINE_TICK_NS = NS_PER_SECOND / 50, COARSE_TICK_NS = 3 * NS_PER_SECOND;

static uint64_t nanoseconds(struct timespec time) {
    return (uint64_t)time.tv_sec * NS_PER_SECOND + (uint64_t)time.tv_nsec;
}

bool file_stamp_take(int descriptor, file_stamp *stamp) {
    struct stat status;
    if (fstat(descriptor, &status) != 0 || !S_ISREG(status.st_mode)) return false;
    *stamp = (file_stamp){.device = status.st_dev,
                          .inode = status.st_ino,
                          .bytes = (uint64_t)status.st_size,
                          .modified_ns = nanoseconds(status.st_mtim),
                          .changed_ns = nanoseconds(status.st_ctim)};
    return true;
}

bool file_stamp_at(const char *path, file_stamp *stamp) {
    const int descriptor = open(path, O_PATH | O_CLOEXEC);
    if (descriptor < 0) return false;
    const bool taken = file_stamp_take(descriptor, stamp);
    close(descriptor);
    return taken;
}

bool file_stamp_same(const file_stamp *a, const file_stamp *b) {
    return memcmp(a, b, sizeof *a) == 0;
}

bool file_stamp_settle(const file_stamp *stamp) {
    const uint64_t settled_ns =
        stamp->changed_ns + (stamp->changed_ns % NS_PER_SECOND ? FINE_TICK_NS : COARSE_TICK_NS);
    const uint64_t now_ns = clock_read_ns(CLOCK_REALTIME);
    if (now_ns >= settled_ns) return true;
    return settled_ns - now_ns <= FINE_TICK_NS &&
           nanosleep(&(struct timespec){.tv_nsec = (long)(settled_ns - now_ns)}, NULL) == 0;
}

/* Reads a piece at every `stride` bytes. */
static bool checksum_pieces(int descriptor, uint64_t bytes, uint64_t stride, uint64_t *sum) {
    char *piece = memory_zeroed(READ_BYTES, 1);
    progress line;
    progress_begin(&line, (double)bytes, "taking a file's checksum");
    *sum = checksum_of(&bytes, sizeof bytes, *sum);
    bool whole = true;
    for (uint64_t at = 0; whole && at < bytes; at += stride) {
        const size_t wanted = bytes - at < READ_BYTES ? bytes - at : READ_BYTES;
        whole = pread(descriptor, piece, wanted, (off_t)at) == (ssize_t)wanted;
        *sum = checksum_of(piece, wanted, *sum);
        progress_update(&line, (double)at);
    }
    progress_end(&line);
    free(piece);
    return whole;
}

bool file_checksum_whole(int descriptor, uint64_t bytes, uint64_t *sum) {
    return checksum_pieces(descriptor, bytes, READ_BYTES, sum);
}

bool file_checksum_sample(int descriptor, uint64_t bytes, uint64_t *sum) {
    return checksum_pieces(
        descriptor, bytes,
        bytes <= FILE_SAMPLED_WHOLE_BYTES ? READ_BYTES : (bytes - READ_BYTES) / SAMPLED_PLACES, sum);
}

bool file_checksum_at(const char *path, uint64_t *sum) {
    const int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0) return false;
    file_stamp stamp;
    const bool is_regular = file_stamp_take(descriptor, &stamp);
    const bool summed = is_regular && file_checksum_whole(descriptor, stamp.bytes, sum);
    close(descriptor);
    errno = is_regular ? EIO : ESPIPE;
    return summed;
}
