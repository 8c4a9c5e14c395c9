/* Ways to tell whether a file is the one that was seen before, from the quickest to the surest. */
#ifndef BENCH_CACHE_IDENTITY_H
#define BENCH_CACHE_IDENTITY_H

#include <stdbool.h>
#include <stdint.h>

/* Every write moves `changed_ns`, and no program can set it back. */
typedef struct file_stamp {
    uint64_t device, inode, bytes, modified_ns, changed_ns;
} file_stamp;

/* False unless it is a regular file. */
bool file_stamp_take(int descriptor, file_stamp *stamp);
bool file_stamp_at(const char *path, file_stamp *stamp);
bool file_stamp_same(const file_stamp *a, const file_stamp *b);

/* Whether any later write will change the stamp, which one within the same tick of the clock would not. It
 * waits for the tick to end where that is soon. */
bool file_stamp_settle(const file_stamp *stamp);

/* Up to this size a file's sample is all of it, which takes a few hundredths of a second. */
enum { FILE_SAMPLED_WHOLE_BYTES = 64 << 20 };

/* These add to the checksum in `sum`, and are false if the file does not have `bytes` to read. */
bool file_checksum_sample(int descriptor, uint64_t bytes, uint64_t *sum);
bool file_checksum_whole(int descriptor, uint64_t bytes, uint64_t *sum);
/* The whole of it. False leaves the cause in errno, which is ESPIPE for what is no regular file. */
bool file_checksum_at(const char *path, uint64_t *sum);

#endif
