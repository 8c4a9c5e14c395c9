#include "bench/watch/lessons.h"

#include "bench/support/places.h"
#include "bench/support/text.h"

#include <stdlib.h>
#include <string.h>

static const lesson lessons[] = {
    {"cycle", "refcount,marksweep", "A cycle that counting leaks",
     "Counting frees a chain the moment its last reference goes. Two objects that point at each other "
     "keep each other's count above zero, and only tracing finds that they are dead."},
    {"cheney", "semispace:scan=plain", "Cheney's scan",
     "A copying collector needs no stack: the grey copies in to-space, between the scan and the free "
     "pointer, are its queue. Forwarding pointers see to it that each object is copied once, and the "
     "dead are never looked at."},
    {"barrier", "incremental:barrier=snapshot,step=16,incremental:barrier=update,step=16",
     "The object that marking would lose without its barrier",
     "Between two steps of marking, the program moves the only reference to object 3 into an object that "
     "is black already. The snapshot barrier saves it as the old reference is overwritten, and the update "
     "barrier as the new one is stored."},
};

const lesson *lesson_find(const char *name, gc_error *error) {
    for (size_t i = 0; i < sizeof lessons / sizeof *lessons; i++)
        if (strcmp(lessons[i].name, name) == 0) return &lessons[i];
    gc_error_set(error, GC_ERROR_INPUT, "unknown lesson '%.200s'; choose from cycle, cheney, barrier", name);
    return NULL;
}

char *lesson_trace_path(const lesson *chosen) {
    char *folder = places_data_file("bench/watch/lessons", "lessons");
    char *path = text_format("%s/%s.trace", folder, chosen->name);
    free(folder);
    return path;
}
