/* What the preloaded library tells `gclab capture`, through System V shared memory.
 *
 * A segment needs no descriptor, so the program may close all of its own; and what the library has sent is
 * safe with gclab even if SIGKILL comes next. Both sides are of one build: this is no public format. */
#ifndef WORKLOADS_CAPTURE_CHANNEL_H
#define WORKLOADS_CAPTURE_CHANNEL_H

#include <limits.h>
#include <pthread.h>
#include <semaphore.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

enum {
    CHANNEL_RECORDS = 1 << 16,
    CHANNEL_BATCH = CHANNEL_RECORDS / 4, /* records between two rings of the bell */
    CHANNEL_IGNORABLE_WORDS = 64,
    CHANNEL_NAME_BYTES = 64,
    LOBBY_SEATS = 1024,
    /* Queued to gclab, with an errno, by a library that cannot attach. Any other process ignores it. */
    CHANNEL_FAILURE_SIGNAL = SIGURG,
    /* Larger blocks have pages of their own, which the program itself faults in. */
    SMALL_BLOCK_BYTES = 32 << 10,
};

/* Each program that the process executes numbers its blocks from 1, in order of birth. 0 is no block. */
typedef uint32_t block_id;
/* Where a block is. No two live blocks share one, and they are reused, so they stay about as few. */
typedef uint32_t block_place;

typedef enum record_kind {
    RECORD_STORE, /* a word of `source` now points to `target`, which was alive with it, or to no block */
    RECORD_ALLOCATE,
    RECORD_ALLOCATE_ZEROED,
    RECORD_FREE,    /* at an empty place if the program frees twice */
    RECORD_RESIZE,  /* a free, and the next record is the allocation that takes its place */
    RECORD_SCAN,    /* every change up to here has been sent */
    RECORD_PROGRAM, /* a program starts; the blocks of the one before it are gone */
} record_kind;

enum { RECORD_KIND_BITS = 4 };

typedef struct channel_record {
    uint64_t head; /* the kind, and above it the word of a store or the size of an allocation */
    union {
        struct {
            block_id source, target;
        };
        struct {
            block_place place;
            uint32_t thread;
        };
    };
} channel_record;

static inline record_kind record_kind_of(const channel_record *record) {
    return (record_kind)(record->head % (1 << RECORD_KIND_BITS));
}

static inline uint64_t record_amount(const channel_record *record) {
    return record->head >> RECORD_KIND_BITS;
}

typedef enum program_stage {
    STAGE_EXECUTING, /* exec was called, and no library has reported from the other side */
    STAGE_RUNNING,
    STAGE_EXITING,
} program_stage;

/* What the library found out about the program, and about the blocks that it cannot see. */
typedef struct channel_findings {
    _Atomic program_stage stage;
    char name[CHANNEL_NAME_BYTES];       /* of the last program that loaded the library */
    char executed[PATH_MAX];             /* what exec was last given */
    int start_failure;                   /* an errno, if the library could not make its heap */
    uintptr_t own_start, own_end;        /* the library's heap and tables */
    _Atomic uint64_t overhead_ns;        /* the library's CPU time */
    _Atomic uint64_t final_cpu_ns;       /* the process's CPU time when it stopped running */
    _Atomic uint64_t mapped_bytes;       /* taken with mmap or sbrk by the program itself, in all */
    _Atomic uint64_t missed_allocations; /* left to the C library because the arena was full */
    _Atomic uint64_t bad_frees;          /* those that got no record */
    uint64_t inherited_bytes;            /* of the parent's heap, by fork */
    bool replaces_malloc;
    bool links_allocator;
    bool started_children;
    bool left_in_handler; /* a signal handler never returned to a call of the library */
} channel_findings;

typedef enum segment_kind { SEGMENT_CHANNEL = 0x67636c63, SEGMENT_LOBBY = 0x67636c6c } segment_kind;

/* The start of each segment. */
typedef struct segment_head {
    segment_kind kind;
    int id;
    pid_t creator;
    pthread_mutex_t presence; /* robust, and held by gclab for as long as it listens */
    sem_t bell;               /* wakes gclab */
    char library[PATH_MAX];
} segment_head;

/* For one process. */
typedef struct capture_channel {
    segment_head head;
    pid_t program;
    uint64_t ignored_words; /* a bit for each */
    channel_findings findings;

    /* Counts of records, modulo 2^32. The library waits on `taken` as a futex. */
    _Alignas(64) _Atomic uint32_t sent;
    _Alignas(64) _Atomic uint32_t taken;
    _Alignas(64) channel_record ring[CHANNEL_RECORDS];
} capture_channel;

/* A process takes a free seat by writing its id there, and rings. It frees the seat when it has its answer,
 * on which it waits as a futex: its channel's id plus one, or LOBBY_REFUSAL. */
typedef struct lobby_seat {
    _Atomic pid_t asker; /* LOBBY_SEEN once gclab has read it */
    _Atomic uint32_t answer;
} lobby_seat;

#define LOBBY_SEEN ((pid_t)-1)
#define LOBBY_REFUSAL UINT32_MAX

/* Where each process asks for its channel, when children are captured too. */
typedef struct capture_lobby {
    segment_head head;
    ino_t pid_namespace;
    _Atomic uint32_t strangers; /* processes of other namespaces, whose ids mean nothing to gclab */
    lobby_seat seats[LOBBY_SEATS];
} capture_lobby;

#define PID_NAMESPACE_PATH "/proc/self/ns/pid"

#endif
