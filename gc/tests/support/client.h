/* A heap with a few roots, for cases that use the interface directly. A case has one at a time. */
#ifndef GC_TESTS_CLIENT_H
#define GC_TESTS_CLIENT_H

#include "suite.h"

#include <gclab/gc.h>

/* The functions here use the last root, and leave it null. */
enum { CLIENT_ROOTS = 8, CLIENT_SCRATCH = CLIENT_ROOTS - 1, NUMBERED_TAG = 7 };

typedef struct client_state {
    gc_heap *heap;
    gc_mutator *mutator;
    gc_globals globals;
    gc_root roots[CLIENT_ROOTS];
} client_state;

extern client_state client;

/* With the variant's settings, and verified where the build is checked. */
void client_open(gc_options options);

gc_value client_get(size_t root);
void client_set(size_t root, gc_value value);
void client_drop(size_t root);

/* None of these may run out of memory. */
gc_value client_new(size_t root, gc_layout layout);
/* A slot, and then a number to tell it by. */
gc_value client_new_numbered(size_t root, size_t number);
gc_value client_new_ephemeron(size_t root, gc_value key, gc_value value);

size_t client_number_of(gc_value object);
void client_churn(size_t bytes);

/* Whether what is unreachable is sure to be found so by gc_collect. */
bool client_finds_all_garbage(void);

#endif
