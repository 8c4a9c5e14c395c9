/* Fast paths: size-class allocation, with roots as plain locals for the collector to find. */
#ifndef GCLAB_INLINE_UNFRAMED_CELLS_H
#define GCLAB_INLINE_UNFRAMED_CELLS_H

#include <gclab/inline/plain_cells.h>

#define GC_NO_FRAMES
#define GC_SCANS_STACKS

#endif
