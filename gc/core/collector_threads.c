#include <gclab/heap.h>
#include <string.h>

gc_own_threads gc_collector_threads(gc_abilities abilities, const gc_setting *declared,
                                    const gc_settings *given) {
    gc_own_threads threads = {.beside_program = abilities.concurrent};
    for (size_t i = 0; abilities.parallel && declared && declared[i].name; i++)
        if (strcmp(declared[i].name, "workers") == 0 && given->values[i].whole > 0)
            threads.in_pauses = (unsigned)given->values[i].whole - 1;
    return threads;
}
