#include <gclab/inline/races.h>
#include <stdio.h>
#include <stdlib.h>

bool gc_assertions_are_on;
void (*gc_yield_hook)(void);

void gc_assertion_failed(const char *file, int line, const char *condition) {
    fprintf(stderr, "gclab: check failed: %s:%d: %s\n", file, line, condition);
    abort();
}
