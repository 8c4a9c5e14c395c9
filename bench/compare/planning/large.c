#include "bench/compare/planning/large.h"

#include "bench/record/machine.h"
#include "bench/support/message.h"
#include "bench/support/units.h"

#include <inttypes.h>
#include <sys/resource.h>

enum { MIB = 1 << 20, CACHES_LIVE = 4, ASSUMED_CACHE_BYTES = 64 * MIB, RING_MESSAGE_BYTES = 1024 };

/* Of the live size, allocated in a run: enough to fill the roomiest heap, and so to collect in it. */
enum { TURNOVER = 6 };

large_machine large_this_machine(void) {
    json_t *description = machine_describe();
    const json_t *cache = json_object_get(json_object_get(description, "machine"), "last_level_bytes");
    large_machine machine = {(uint64_t)json_integer_value(cache), machine_memory_bytes()};
    json_decref(description);
    if (machine.last_level_bytes == 0) {
        machine.last_level_bytes = ASSUMED_CACHE_BYTES;
        message_warning("the size of the last-level cache is unknown; the large profile takes it to be %s",
                        units_bytes(ASSUMED_CACHE_BYTES).text);
    }
    struct rlimit space;
    if (getrlimit(RLIMIT_AS, &space) == 0 && space.rlim_cur < machine.memory_bytes)
        machine.memory_bytes = space.rlim_cur;
    return machine;
}

static uint64_t live_mib(large_machine machine) {
    return (CACHES_LIVE * machine.last_level_bytes + MIB - 1) / MIB;
}

void large_add_workloads(large_machine machine, text_list *workloads) {
    static const char *const SIZED_BY_LIVE[] = {"lru", "splay", "graph"};
    const uint64_t slots = live_mib(machine) * (MIB / RING_MESSAGE_BYTES);
    text_list_add(workloads, "ring:slots=%" PRIu64 ",messages=%" PRIu64, slots, TURNOVER * slots);
    for (size_t i = 0; i < sizeof SIZED_BY_LIVE / sizeof *SIZED_BY_LIVE; i++)
        text_list_add(workloads, "%s:live=%" PRIu64 "M,turnover=%d", SIZED_BY_LIVE[i], live_mib(machine),
                      TURNOVER);
}

/* A quarter of the memory stays free for the system, the checksum's model and the timeline. */
static uint64_t memory_for(large_machine machine, uint64_t multiple) {
    return multiple * live_mib(machine) * MIB / 3 * 4;
}

const char *large_heaps(large_machine machine, gc_error *error) {
    static const char TIGHTER[] = "1.5x,2.2x,3x";
    if (memory_for(machine, 5) <= machine.memory_bytes) return LARGE_HEAPS;
    if (memory_for(machine, 3) <= machine.memory_bytes) {
        message_note("%s of memory is too little for heaps of " LARGE_HEAPS ", so they are %s",
                     units_bytes(machine.memory_bytes).text, TIGHTER);
        return TIGHTER;
    }
    gc_error_set(
        error, GC_ERROR_INPUT,
        "the large profile keeps %s live, four times the last-level cache, and needs %s of memory where "
        "there is %s; give smaller --heaps, or use --profile full",
        units_bytes(live_mib(machine) * MIB).text, units_bytes(memory_for(machine, 3)).text,
        units_bytes(machine.memory_bytes).text);
    return NULL;
}
