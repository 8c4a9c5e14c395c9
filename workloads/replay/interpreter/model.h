/* Runs a program's code on plain tables, which then say what a heap should hold. It takes nothing from
 * malloc, whose footprint may be the one that is measured. */
#ifndef WORKLOADS_REPLAY_INTERPRETER_MODEL_H
#define WORKLOADS_REPLAY_INTERPRETER_MODEL_H

#include "workloads/replay/code.h"

/* The replay's objects are numbered from 1 in order of birth. A slot holds a number as well as an entry, or
 * one left pointing to the dead would seem to point to the entry's next object. */
typedef struct model_reference {
    replay_entry entry;
    uint32_t number;
} model_reference;

typedef struct model_object {
    uint32_t number; /* 0 once the trace has freed it */
    uint32_t slot_count;
    uint64_t payload_bytes;
    model_reference *slots;
    replay_entry next_vacant;
    /* For whoever walks the model. */
    replay_entry next_to_visit;
    uint64_t last_walk;
    gc_value found_at;
} model_object;

typedef struct replay_model {
    model_object *objects;      /* by entry */
    model_reference *registers; /* the roots, and then those in the heap */
    size_t register_count;
    uint64_t live_objects, live_bytes; /* by the trace's frees, and as gc_layout_standard_bytes counts */
    uint32_t births;

    replay_entry vacant, last_entry;
    const replay_word *next;
    const replay_entry *next_free;
    model_reference *space, *spare_space; /* of slots; the live are copied over when one is full */
    size_t used_slots, space_slots;
    size_t mapping_bytes;
} replay_model;

/* False when memory has run out. */
bool replay_model_open(replay_model *model, const replay_header *header);

/* All zeros may be closed too. */
void replay_model_close(replay_model *model);

void replay_model_begin_piece(replay_model *model, const replay_piece *piece);

/* Runs the piece's operations up to that one, and not it. */
void replay_model_run_to(replay_model *model, const replay_word *operation);

#endif
