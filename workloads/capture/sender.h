/* The library's end of the channel. The caller locks. */
#ifndef WORKLOADS_CAPTURE_SENDER_H
#define WORKLOADS_CAPTURE_SENDER_H

#include "workloads/capture/channel.h"
#include "workloads/capture/kernel.h"

extern HIDDEN capture_channel *channel;
extern HIDDEN capture_lobby *lobby; /* null unless children are captured too */

enum { PREFETCHED_RECORDS = 32 };

typedef struct sender_state {
    uint32_t count;
    _Atomic uint32_t *published; /* where gclab sees the count, except in a rehearsal */
    bool abandoned;              /* gclab no longer listens, and records fall on the floor */
    bool holds_signals;          /* since a wait for gclab; the caller lets them go once it has unlocked */
    sigset_t program_mask;
} sender_state;

extern HIDDEN sender_state sender;

/* Sets `channel` if this process is to be captured. A forked child calls it again. */
bool sender_attach(void);

/* Wakes the reader, and waits until the ring has room for another batch. */
void sender_end_batch(void);

/* Blocks signals unless they are held already, and returns the mask that the caller must restore. */
sigset_t sender_take_signals(void);

static inline void sender_send(record_kind kind, uint64_t amount, uint32_t first, uint32_t second) {
    const uint32_t count = sender.count;
    if (__builtin_expect(count % CHANNEL_BATCH == 0, false)) sender_end_batch();
    channel->ring[count % CHANNEL_RECORDS] =
        (channel_record){.head = amount << RECORD_KIND_BITS | kind, .source = first, .target = second};
    __builtin_prefetch(&channel->ring[(count + PREFETCHED_RECORDS) % CHANNEL_RECORDS], true);
    sender.count = count + 1;
    atomic_store_explicit(sender.published, count + 1, memory_order_release);
}

/* Up to `records` that are sent between these two never reach gclab. False if the batch has no room. */
bool sender_begin_rehearsal(uint32_t records);
void sender_end_rehearsal(void);

#endif
