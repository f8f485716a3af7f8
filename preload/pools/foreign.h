/* Foreign code is code whose vectors have no annotations: a library that was built without the
 * plugin, or an object of an earlier release. It may share vectors with annotated code, and the
 * linker may mix the two copies of their inline functions. These questions are asked before a
 * report of a vector's poison, so they may be slow. */
#ifndef RETTOKEN_POOLS_FOREIGN_H
#define RETTOKEN_POOLS_FOREIGN_H

#include "heap/heap.h"

/* Whether a foreign function is among the callers. It may be adding an element just now. */
bool foreign_is_calling(void);

/* Whether a vector that owns this block says that `byte` is within its size. */
bool foreign_has_grown(const struct block *block, uintptr_t byte);

#endif
