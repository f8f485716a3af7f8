/* What the rules for memory offer to others. */
#ifndef RETTOKEN_EXECUTOR_SYSCALLS_RULES_MEMORY_H
#define RETTOKEN_EXECUTOR_SYSCALLS_RULES_MEMORY_H

#include "common/range.h"

/* How many of `size` bytes are known to have a protection, without asking the kernel. It knows the
 * snapshot's mappings and the heap. Only for a run that has one thread and has not retired. */
size_t run_accessible_bytes(uintptr_t start, size_t size, int protection);

#endif
