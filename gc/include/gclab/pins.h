/* Keeping an object in place while C code has its address. Part of <gclab/gc.h>; include that. */
#ifndef GCLAB_PINS_H
#define GCLAB_PINS_H

#include <gclab/roots.h>

#ifdef __cplusplus
extern "C" {
#endif

/* The members are the library's. It must stay where it is until it is removed. */
typedef struct gc_pin {
    gc_globals globals;
    gc_root root;
    struct gc_pin *next, **link;
} gc_pin;

/* Keeps `object` alive and where it is, so that pointers from gc_data last. An object may have several pins.
 * It never collects. Without the ability `pins_any_object` it is false, and does nothing, for a small object
 * that is not from gc_new_pinnable. */
GCLAB_API __attribute__((warn_unused_result)) bool gc_pin_add(gc_mutator *mutator, gc_pin *pin,
                                                              gc_value object);
/* In any order. */
GCLAB_API void gc_pin_remove(gc_mutator *mutator, gc_pin *pin);

/* As gc_new, for an object that every collector can pin. Its slots must all be at its start. Without the
 * ability `pins_any_object` it takes whole pages. */
GCLAB_API __attribute__((warn_unused_result)) gc_value gc_new_pinnable(gc_mutator *mutator, gc_root *root,
                                                                       gc_layout layout);

#ifdef __cplusplus
}
#endif

#endif
