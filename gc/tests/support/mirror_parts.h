/* What the files of the mirror share, and cases have no use for. */
#ifndef GC_TESTS_MIRROR_PARTS_H
#define GC_TESTS_MIRROR_PARTS_H

#include "mirror.h"

static inline bool twin_is_alike(twin value) {
    return twin_object(value) ? gc_is_reference(value.real) : value.real.bits == value.model.bits;
}

static inline bool mirror_leaks_cycles(void) {
    return suite_abilities().counts_references && !suite_abilities().reclaims_cycles;
}

mirror_root *mirror_root_numbered(mirror *self, size_t root);

/* Gives the model the object that an allocation has just put in `root`, unless it returned null. */
twin mirror_adopt(mirror *self, size_t root, gc_layout layout, gc_value real);

void mirror_collect_knowing(mirror *self, bool queue_is_empty);

/* The two bounds of forecast.h, from the mirror's roots. */
void mirror_note_what_may_die(mirror *self);
void mirror_note_what_must_die(mirror *self, bool queue_was_empty);
/* Reads an ephemeron, and expects it to be within the bounds, which must be up to date. */
void mirror_observe(mirror *self, twin weak, twin *key, twin *value);

#endif
