/* The heap of a process that runs input after input, as a harness does. A full quarantine would
 * make each new block a miss in every cache, and each large one several system calls. */
#ifndef RETTOKEN_HEAP_REUSE_H
#define RETTOKEN_HEAP_REUSE_H

#include <stdbool.h>
#include <stddef.h>

/* Call before each input. It may let most of what earlier inputs have freed be used again. */
void reuse_before_input(void);

/* Whether that has been called. */
extern bool reuse_has_begun;
/* Whether what the current input frees will be used again soon. */
extern bool reuse_is_quick;
/* Whether realloc has had to read through a huge block, since it had no mapping of its own. */
extern bool reuse_has_moved_huge;
/* The size from which a new block is a large one. */
extern size_t reuse_smallest_large;

#endif
