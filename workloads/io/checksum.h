/* A checksum several times as fast as zlib's, and of 64 bits. It guards against accidents, not forgery, and
 * is for files that only this build reads. */
#ifndef WORKLOADS_IO_CHECKSUM_H
#define WORKLOADS_IO_CHECKSUM_H

#include <stddef.h>
#include <stdint.h>

/* `seed` may be the checksum of what came before. Any change within one aligned word changes the result. */
uint64_t checksum_of(const void *start, size_t bytes, uint64_t seed);

#endif
