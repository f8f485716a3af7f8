/* Mode uninit: all of a new block holds the fill. A large one gets it from a private mapping of a
 * file, so its pages cost nothing until they are touched. */
#ifndef RETTOKEN_HEAP_FILL_H
#define RETTOKEN_HEAP_FILL_H

#include "base/process.h"
#include "base/sys.h"
#include "common/options.h"

/* Readies the heap for process.fills. */
void fill_start(void);

/* Whether a large block of zeros should come from the arena, since the nursery holds the fill. */
bool fill_spares_nursery(size_t size);

/* Makes part of a page of the large nursery as it was before anything was written there. */
void fill_renew_nursery(uintptr_t start, uintptr_t end);

/* For a new block whose first `filled` bytes have the fill, and whose redzones are in place. */
void fill_block(uintptr_t block, size_t size, size_t filled, bool zeroed);

#endif
