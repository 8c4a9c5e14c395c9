/* Which blocks of a line space a collection evacuates, and how much headroom is kept for that.
 *
 * Blocks are chosen before tracing, when nobody knows what lives in them. The paper takes all that was
 * allocated since the last sweep to be live. Where a few new objects in every block survive, it therefore
 * evacuates late and little, while those pin most lines. A forecast instead expects new objects to fare as
 * those before them did, and keeps the headroom that their survivors will need. If it is wrong, objects are
 * marked where they lie, and no block may come free. So a collection that goes by a forecast leaves half of
 * the paper's headroom unused, from which a later one can start again. */
#ifndef GC_PARTS_SPACES_LINE_DEFRAG_H
#define GC_PARTS_SPACES_LINE_DEFRAG_H

#include "gc/parts/spaces/line_targets.h"

typedef enum gc_defrag_policy { GC_DEFRAG_FORECAST, GC_DEFRAG_FIXED } gc_defrag_policy;

#define GC_DEFRAG_SETTING                                                                                    \
    {                                                                                                        \
        .name = "defrag", .kind = GC_SETTING_CHOICE, .default_text = "forecast",                             \
        .choices = "forecast|fixed",                                                                         \
        .meaning = "Evacuation and its headroom follow what has survived, or keep to the paper's 2.5%",      \
    }

/* A collector sets the policy, and leaves the rest zero. */
typedef struct gc_line_defrag {
    gc_defrag_policy policy;
    gc_line_fate forecast;  /* with no allocation in it, all is expected to live */
    size_t wanted_bytes;    /* of headroom, for what the forecast expects to evacuate */
    size_t kept_bytes;      /* of the budget, which the current collection may not copy into */
    size_t unsampled_bytes; /* of copy reserve that minor collections have had since they left a sample */
} gc_line_defrag;

/* Flags the blocks to evacuate, and returns what is expected to live in them. */
size_t gc_line_defrag_choose(gc_line_defrag *defrag, gc_line_space *space);
/* For a minor collection: flags the blocks that have young objects. */
void gc_line_defrag_choose_young(gc_line_defrag *defrag, gc_line_space *space);
/* After the sweep of a full collection: withholds holes for what the least headroom lacks, and forecasts. */
void gc_line_defrag_plan(gc_line_defrag *defrag, gc_line_space *space);
size_t gc_line_defrag_headroom(const gc_line_defrag *defrag, const gc_line_space *space);

#endif
