/* Work on big blocks that passes over their untouched pages. heap.h declares the rest. */
#ifndef RETTOKEN_HEAP_SPARSE_H
#define RETTOKEN_HEAP_SPARSE_H

#include "base/sys.h"

/* Zeroes whole pages. Those that held data stay in memory, which costs less than to fault them in
 * again. So do some that were zero already, or all of those with `keeps_all`. */
void sparse_wipe(struct range pages, bool keeps_all);

#endif
