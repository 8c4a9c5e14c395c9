/* When deferred counting gives way to its backup trace.
 *
 * It must when dead cycles leave too little free memory. It may also when a trace is less work. Work is
 * counted in updates, of which a trace makes one for each reference that lives, and no clock has a say. */
#ifndef GC_PARTS_COUNTING_BACKUP_CHOICE_H
#define GC_PARTS_COUNTING_BACKUP_CHOICE_H

#include "gc/core/plan.h"

/* Reading so many slots, whatever they hold, is about as much work as one update. */
enum { GC_SLOTS_PER_UPDATE = 8 };

typedef struct gc_counting_report {
    bool was_trace;
    uint64_t updates, references;
    uint64_t scanning;          /* the further work of reading slots that held no reference */
    size_t bytes_before, bytes; /* of the objects that have counts */
    size_t recent_bytes;        /* of those, the new and the changed */
} gc_counting_report;

typedef struct gc_backup_choice {
    bool weighs_work;
    size_t room, room_after_trace; /* what the program may allocate between two collections */
    /* What is expected of the next collection. A trace does the first two. */
    double trace_updates, trace_scanning, counting_work;
    double wasted_work; /* on collecting more often, for the memory lost since the last trace */
} gc_backup_choice;

gc_backup_choice gc_backup_choice_start(bool weighs_work, size_t room);
void gc_backup_note_collection(gc_backup_choice *choice, const gc_counting_report *report, size_t room);

/* Whether a collection should trace, though it could count. */
bool gc_backup_is_due(const gc_backup_choice *choice, size_t room);
/* Whether a log that has filled up should be abandoned, rather than counted in an early collection. */
bool gc_backup_beats_logging(const gc_backup_choice *choice, size_t log_words, size_t allocated_bytes);

#endif
