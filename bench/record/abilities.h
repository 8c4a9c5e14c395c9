/* Every member of gc_abilities, whose names are also their JSON keys. */
#ifndef BENCH_RECORD_ABILITIES_H
#define BENCH_RECORD_ABILITIES_H

/* clang-format off */
#define EACH_ABILITY(X) \
    X(moves_objects) X(reclaims_cycles) X(needs_frees) X(counts_references) X(generational) X(incremental) \
    X(conservative) X(outside_budget) X(single_heap) X(headers) X(weak_objects) X(pins_any_object) X(resizes) \
    X(several_mutators) X(parallel) X(concurrent)
/* clang-format on */

#endif
