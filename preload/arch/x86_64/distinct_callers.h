/* For a function that tells its callers apart by the low 9 bits of its return address. */
#ifndef RETTOKEN_ARCH_X86_64_DISTINCT_CALLERS_H
#define RETTOKEN_ARCH_X86_64_DISTINCT_CALLERS_H

#include <stdint.h>

/* Calls function(first, second) from one of 512 places, which `key` chooses. */
void call_from_distinct_place(uint64_t first, uint64_t second, void (*function)(uint64_t, uint64_t),
                              uintptr_t key);

#endif
