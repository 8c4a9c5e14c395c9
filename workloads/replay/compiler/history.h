/* A trace's events in a spool, and the shape of each object: which of its words ever hold an edge, and so
 * are its slots. A shape is known only at the object's death, and is needed at its birth. So births and
 * deaths go in a spool of their own, and a walk back through it carries each shape from one to the other. */
#ifndef WORKLOADS_REPLAY_COMPILER_HISTORY_H
#define WORKLOADS_REPLAY_COMPILER_HISTORY_H

#include "workloads/containers/int_map.h"
#include "workloads/replay/compiler/spool.h"
#include "workloads/replay/compiler/teardown.h"
#include "workloads/trace/reader.h"

typedef enum event_kind {
    EVENT_BIRTH, /* of `object`, with the number as its size */
    EVENT_STORE, /* of `other` into that word of `object` */
    EVENT_DEATH,
    EVENT_MARK,        /* the number is its trace_event_kind */
    EVENT_ROOT_WRITES, /* the number is how many */
    /* These matter only in a trace with no frees. */
    EVENT_ROOT_ADD,
    EVENT_ROOT_DROP,
    EVENT_PLACE,       /* the number is the next event's place, which is otherwise one more than the last */
    EVENT_OVERWRITTEN, /* `object` is what the store before took from its slot */
} event_kind;

/* A shape is a mask for each group of words that has a slot. The spool of shapes is read from its end, where
 * a step has the mask of an object's first group as `other`, and the count of its later groups as its number.
 * Then comes a step for each of those, in rising order, with its index as the number. */
enum { GROUP_WORDS = 32 };

/* A mask of the words that have pointed to other objects, and above it one of those that have pointed to
 * their own. Whether the second are edges depends on a note that may come last in the file. */
typedef uint64_t word_marks;

typedef struct history_object {
    word_marks first_group;
    int_map *later_groups; /* of word_marks, by index; null while there are none */
} history_object;

typedef struct history {
    compilation *job;
    spool events, lives, shapes;
    uint64_t births, deaths, stores, bytes;
    uint64_t deaths_in_requests; /* before the last mark of one */
    size_t cell_count;           /* with the one for null */
    bool has_self_pointers;
    teardown last_stretch;

    ARRAY(history_object) objects; /* by cell */
    uint64_t next_place;
    /* The later group that was marked last. A scan goes through an object in order. */
    struct {
        const int_map *owner;
        uint64_t index;
        word_marks *marks;
    } last_marked;
} history;

/* It needs closing even after a failure. */
bool history_open(history *past, compilation *job);
void history_close(history *past);

/* Reads up to `object_limit` allocations. `is_prefix` tells whether another followed. */
bool history_read(history *past, trace_reader *reader, uint64_t object_limit, bool *is_prefix);

/* Adds births, stores and deaths from the end of a spool, in place of reading. */
bool history_read_backward(history *past, spool *events);

/* After the last event: fills `shapes` and `last_stretch`. The traits say whether self pointers are edges,
 * and whether the slots that an object was born with are all slots. */
bool history_find_shapes(history *past, trace_traits traits);

/* For a trace with roots and no frees, before its shapes are found: puts in the deaths, and refuses the use
 * of an unreachable object. Its memory follows the count of all objects. */
bool history_compute_deaths(history *past, const trace_reader *reader);

#endif
