#include <gclab/heap.h>

const char *gc_cause_name(gc_cause cause) {
    static const char *const names[] = {
        [GC_CAUSE_FULL] = "full",           [GC_CAUSE_MINOR] = "minor",         [GC_CAUSE_MIDDLE] = "middle",
        [GC_CAUSE_MARK_STEP] = "mark-step", [GC_CAUSE_SWEEP] = "sweep",         [GC_CAUSE_FORCED] = "forced",
        [GC_CAUSE_CASCADE] = "cascade",     [GC_CAUSE_FREE_WALK] = "free-walk", [GC_CAUSE_COUNTS] = "counts",
        [GC_CAUSE_STOP] = "stop",
    };
    return (size_t)cause < sizeof names / sizeof names[0] ? names[cause] : NULL;
}
