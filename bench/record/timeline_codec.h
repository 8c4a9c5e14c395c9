/* The bytes of a timeline's events, as a worker logs them and as the side file keeps them. docs/records.md
 * specifies them. Encoding is inline and needs no library, as it runs inside the measured region. */
#ifndef BENCH_RECORD_TIMELINE_CODEC_H
#define BENCH_RECORD_TIMELINE_CODEC_H

#include "bench/record/timeline.h"

enum { TIMELINE_LONGEST_EVENT = 64 };

typedef struct timeline_encoder {
    uint8_t *next; /* has room for TIMELINE_LONGEST_EVENT bytes */
    uint64_t pause_end_ns, request_end_ns;
} timeline_encoder;

static inline void timeline_put_number(timeline_encoder *encoder, uint64_t number) {
    uint8_t *next = encoder->next;
    for (; number >= 0x80; number >>= 7) *next++ = (uint8_t)(number | 0x80);
    *next++ = (uint8_t)number;
    encoder->next = next;
}

static inline void timeline_put_request(timeline_encoder *encoder, uint64_t end_ns) {
    timeline_put_number(encoder, (end_ns - encoder->request_end_ns) << 1);
    encoder->request_end_ns = end_ns;
}

static inline void timeline_put_pause(timeline_encoder *encoder, const timeline_pause *pause) {
    timeline_put_number(encoder, (pause->start_ns - encoder->pause_end_ns) << 1 | 1);
    timeline_put_number(encoder, pause->length_ns);
    timeline_put_number(encoder, (uint64_t)pause->cause << 1 | pause->ends_collection);
    timeline_put_number(encoder, pause->thread);
    /* GC_NOT_MEASURED wraps round to 0. */
    timeline_put_number(encoder, pause->used_bytes_before + 1);
    timeline_put_number(encoder, pause->used_bytes_after + 1);
    encoder->pause_end_ns = pause->start_ns + pause->length_ns;
}

/* A fault is sticky, so a caller checks once after several numbers. */
typedef struct timeline_decoder {
    const uint8_t *next, *end;
    uint64_t pause_end_ns, request_end_ns;
    uint64_t limit_ns; /* no event may end after it */
    bool faulty;
} timeline_decoder;

static inline uint64_t timeline_take_number(timeline_decoder *from) {
    uint64_t number = 0;
    for (unsigned shift = 0; shift < 64 && from->next < from->end; shift += 7) {
        const uint8_t byte = *from->next++;
        number |= (uint64_t)(byte & 0x7f) << shift;
        if (byte < 0x80) return number;
    }
    from->faulty = true;
    return 0;
}

static inline uint64_t timeline_advance(timeline_decoder *from, uint64_t *time_ns, uint64_t step_ns) {
    if (step_ns > from->limit_ns - *time_ns) from->faulty = true;
    return *time_ns += step_ns;
}

/* True for a pause. False for a request, which ends at the decoder's `request_end_ns`. */
static inline bool timeline_take_event(timeline_decoder *from, timeline_pause *pause) {
    const uint64_t head = timeline_take_number(from);
    if (!(head & 1)) {
        timeline_advance(from, &from->request_end_ns, head >> 1);
        return false;
    }
    *pause = (timeline_pause){.start_ns = timeline_advance(from, &from->pause_end_ns, head >> 1)};
    pause->length_ns = timeline_take_number(from);
    timeline_advance(from, &from->pause_end_ns, pause->length_ns);
    const uint64_t kind = timeline_take_number(from);
    pause->cause = (gc_cause)(kind >> 1);
    pause->ends_collection = kind & 1;
    if (kind > UINT8_MAX || !gc_cause_name(pause->cause)) from->faulty = true;
    pause->thread = (uint32_t)timeline_take_number(from);
    pause->used_bytes_before = timeline_take_number(from) - 1;
    pause->used_bytes_after = timeline_take_number(from) - 1;
    return true;
}

#endif
