/* What crowd.c and crowd_shared.c have in common. */
#ifndef GC_TESTS_CROWD_PARTS_H
#define GC_TESTS_CROWD_PARTS_H

#include "crowd.h"
#include "garden.h"

#include <pthread.h>

enum { MAX_PLOTS = CROWD_MAX_THREADS + 2, COUNTERS = 4, KEYS = 32, TOKENS = 4 * KEYS };

/* A shelf goes on with these slots. Each key has an ephemeron, and so had the key that it replaced. */
enum { PLOT_NUMBER, FIRST_KEY, FIRST_EPHEMERON = FIRST_KEY + KEYS, FIRST_ORPHAN = FIRST_EPHEMERON + KEYS };
enum { PLOT_SLOTS = FIRST_ORPHAN + KEYS };

/* The board, which all threads use, has the counters and a place for each garden that nobody tends. */
enum { FIRST_STALL = COUNTERS, BOARD_SLOTS = FIRST_STALL + MAX_PLOTS };

typedef enum token_state { TOKEN_UNUSED, TOKEN_OF_LIVE_KEY, TOKEN_OF_DROPPED_KEY } token_state;

typedef struct key_model {
    uint64_t id, orphan_id; /* 0 for none */
    uint64_t dropped_after; /* so many calls of gc_collect had begun */
    token_state *token;     /* null if it has no finalizer */
} key_model;

/* A garden, with the keys on its shelf. */
typedef struct plot {
    garden garden;
    key_model keys[KEYS];
} plot;

typedef struct member {
    gardener gardener;
    struct crowd *crowd;
    pthread_t thread;
    uint64_t operations_left;
    uint64_t increments[COUNTERS], last_seen[COUNTERS];
    uint64_t collections_seen;
    bool is_deep;
} __attribute__((aligned(128))) member;

/* What threads race for here is relaxed, so that only the library orders them. */
typedef struct crowd {
    gc_heap *heap;
    crowd_plan plan;
    size_t plot_count;
    gc_globals globals;
    gc_root board;
    uint64_t collects_begun, last_collect_done;
    token_state tokens[MAX_PLOTS * TOKENS];
    plot plots[MAX_PLOTS];
    member members[CROWD_MAX_THREADS];
} crowd;

static inline gc_value member_board(const member *self) {
    return gc_root_get(self->gardener.mutator, &self->crowd->board);
}

void member_count_up(member *self, size_t counter);
void member_renew_key(member *self, size_t key);
void member_drop_key(member *self, size_t key);
void member_finalize(member *self);
void member_collect(member *self);

/* Once the others have ended and every key is dropped. */
void member_settle_accounts(member *self);

#endif
