/* Which pages of a heap have memory behind them.
 *
 * A budget's worth is touched at the start. A released page stays resident, and is idle until it is claimed
 * again. When a space claims a page that is not resident, idle ones pay for it:
 *
 *   policy   the idle pages                                            the claimed page
 *   return   go back to the system, past GC_RESIDENT_SLACK_BYTES       faults when it is first used
 *   keep     move to the claimed address                               is there at once
 *
 * A heap that has grown first takes new pages, which `keep` touches. One that has shrunk returns its surplus
 * under either policy.
 */
#ifndef GC_PARTS_MEMORY_RESIDENCY_H
#define GC_PARTS_MEMORY_RESIDENCY_H

#include "gc/parts/memory/page_mover.h"

#include <gclab/heap.h>

/* Absorbs the wobble between spaces from one collection to the next, which would cost page faults. */
enum { GC_RESIDENT_SLACK_BYTES = 4 * 1024 * 1024 };

typedef struct gc_page_policy {
    bool keeps;
    size_t spare_bytes; /* to touch beyond the budget, for the sake of keeping */
    gc_move_listener listener;
} gc_page_policy;

/* The one place that reads keep_pages. The outside allocators follow it too. */
gc_page_policy gc_page_policy_for(const gc_options *options);

/* They bracket work on pages that a measurement should leave out. */
void gc_page_work_begins(const gc_page_policy *policy);
void gc_page_work_ends(const gc_page_policy *policy);

typedef struct gc_residency {
    gc_page_policy policy;
    gc_page_mover mover;
    bool has_surplus; /* the heap has shrunk, and not yet returned all that it should */
} gc_residency;

bool gc_residency_open(gc_budget *budget, gc_page_policy policy);
void gc_residency_close(gc_budget *budget);

/* What is resident beyond the budget. The large space starts out with it. */
size_t gc_budget_spare_bytes(const gc_budget *budget);

/* Faults in the first `bytes` of a region, before any measurement. */
void gc_region_touch(gc_region *region, size_t bytes);
/* Touches memory that the heap has grown into, if the policy is to keep. */
void gc_residency_prepare(gc_budget *budget, void *start, size_t bytes);
void gc_residency_return_surplus(gc_budget *budget);
/* For pages that have just been claimed. Their first `zeroed_bytes` are zero afterwards. */
void gc_region_make_resident(gc_region *region, size_t first, size_t end, size_t zeroed_bytes);

#endif
