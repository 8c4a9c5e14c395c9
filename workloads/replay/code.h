/* The form of a compiled trace, shared by the compiler and the interpreter.
 *
 * Operations name only the few registers that are roots. The others are slots of heap arrays, reached by
 * spilling and reloading. A register is null whenever it is not in use. */
#ifndef WORKLOADS_REPLAY_CODE_H
#define WORKLOADS_REPLAY_CODE_H

#include "workloads/replay/program.h"

#include <gclab/value.h>

enum {
    /* More would lengthen every pause; fewer would spill more. */
    REPLAY_ROOT_REGISTERS = 256,
    /* With its header an array of registers is 2 KiB, a small object to every collector. */
    REPLAY_CHUNK_REGISTERS = 255,
};

typedef enum replay_opcode {
    REPLAY_NEW,         /* a = a new object of the layout in n, its payload written */
    REPLAY_LOAD,        /* a = slot n of b */
    REPLAY_STORE,       /* slot n of a = b */
    REPLAY_INIT,        /* the same, where gc_init may do it */
    REPLAY_STORE_NULL,  /* slot n of a = null */
    REPLAY_CLEAR,       /* a = null */
    REPLAY_READ_CLEAR,  /* the first byte of a's word n goes into the checksum; a = null */
    REPLAY_SPILL,       /* heap register n = a */
    REPLAY_RELOAD,      /* a = heap register n */
    REPLAY_TAKE,        /* the same, and heap register n = null */
    REPLAY_FREE,        /* the next n of the piece's frees have just become unreachable */
    REPLAY_WRITE_ROOTS, /* n times, a spare root = a, and then null */
    REPLAY_POLL,
    REPLAY_REQUEST, /* a request ends */
    REPLAY_END,     /* of the piece */
} replay_opcode;

/* From the lowest bit: the opcode, a, b if the operation has one, and n. An n of all ones stands for the next
 * word. Code streams through the caches that are being measured, which is why it is this tight. */
typedef uint32_t replay_word;
enum { REPLAY_A_SHIFT = 4, REPLAY_B_SHIFT = 12, REPLAY_N_AFTER_A = 12, REPLAY_N_AFTER_B = 20 };

GC_INLINE replay_opcode replay_opcode_of(replay_word word) {
    return (replay_opcode)(word & ((1U << REPLAY_A_SHIFT) - 1));
}

GC_INLINE uint8_t replay_a(replay_word word) {
    return (uint8_t)(word >> REPLAY_A_SHIFT);
}

GC_INLINE bool replay_has_b(replay_opcode opcode) {
    return opcode == REPLAY_LOAD || opcode == REPLAY_STORE || opcode == REPLAY_INIT;
}

GC_INLINE uint8_t replay_b(replay_word word) {
    return (uint8_t)(word >> REPLAY_B_SHIFT);
}

GC_INLINE uint32_t replay_n(replay_word word, unsigned shift, const replay_word **next) {
    return __builtin_expect(word >> shift == UINT32_MAX >> shift, 0) ? *(*next)++ : word >> shift;
}

/* The n of a REPLAY_NEW is the count of slots, and above it the bytes of payload. Where they do not fit it is
 * all ones, and three words follow: the slots, and the low and high halves of the bytes. */
enum { REPLAY_LAYOUT_SLOT_BITS = 7, REPLAY_LAYOUT_BYTE_BITS = 13, REPLAY_LONG_LAYOUT_WORDS = 3 };

GC_INLINE gc_layout replay_layout(replay_word word, const replay_word **next) {
    const uint32_t n = word >> REPLAY_N_AFTER_A;
    if (__builtin_expect(n != UINT32_MAX >> REPLAY_N_AFTER_A, 1))
        return gc_mixed(n & ((1U << REPLAY_LAYOUT_SLOT_BITS) - 1), n >> REPLAY_LAYOUT_SLOT_BITS);
    const replay_word *words = *next;
    *next += REPLAY_LONG_LAYOUT_WORDS;
    return gc_mixed(words[0], (uint64_t)words[2] << 32 | words[1]);
}

/* What fills the payload of the object of this number, counted in the replay. Never zero, which it holds
 * anyway. */
GC_INLINE uint8_t replay_payload_byte(uint64_t object) {
    return (uint8_t)(object * UINT64_C(0x9e3779b97f4a7c15) >> 56 | 1);
}

/* The checksum starts at 1, and each byte read makes it checksum * factor + byte. */
#define REPLAY_CHECKSUM_FACTOR UINT64_C(0x100000001b3)

/* Code frees an object by its entry, a number from 1. A new object takes the entry that was vacated last, or
 * else the first that was never used. */
typedef uint32_t replay_entry;
enum { REPLAY_NO_ENTRY = 0 };

typedef enum replay_phase { REPLAY_STARTUP, REPLAY_MEASURED, REPLAY_TEARDOWN } replay_phase;

/* A program is a row of pieces, each within one phase. A measured piece ends with a request, unless the
 * requests are the traced program's own. */
typedef struct replay_piece {
    replay_phase phase;
    const replay_word *code;
    const replay_entry *frees;
    size_t code_words, free_count;
} replay_piece;

/* In words of code and frees. Each fetch costs the worker its TLB, and a piece adds to its resident size. */
enum { REPLAY_PIECE_WORDS = 1 << 20 };

typedef struct replay_header {
    uint64_t checksum; /* of the rest */
    uint64_t magic;
    uint64_t file_bytes;
    replay_facts facts;
    uint64_t heap_registers;
    uint64_t last_entry; /* so the most objects that are live at once */
    uint64_t most_live_slots;
} replay_header;

struct replay_program {
    replay_header header;
    int file;
    uint64_t verified_from; /* the pieces from this offset on were checked when it was opened */
    gc_value *addresses; /* by entry, where frees are manual; outside malloc, and so outside its footprint */
};

GC_INLINE uint64_t replay_chunk_count(const replay_header *header) {
    return (header->heap_registers + REPLAY_CHUNK_REGISTERS - 1) / REPLAY_CHUNK_REGISTERS;
}

/* Pieces are written last first, as the compiler makes them, and the header after them all. `file_bytes`
 * starts as 0. With REPLAY_NO_OUTPUT these do nothing. */
bool replay_write_piece(int output, replay_header *header, const replay_piece *piece, gc_error *error);
bool replay_write_header(int output, replay_header *header, gc_error *error);

/* One walk through a program's pieces. It calls no malloc. */
typedef struct replay_stream {
    const replay_program *program;
    replay_piece piece;
    uint64_t unread_bytes, verified_from;
    void *mapping;
    size_t mapping_bytes;
} replay_stream;

replay_stream replay_stream_begin(const replay_program *program);
bool replay_stream_has_more(const replay_stream *stream);

/* Replaces `piece` by the next, with every page present. */
bool replay_stream_fetch(replay_stream *stream, gc_error *error);
void replay_stream_end(replay_stream *stream);

#endif
