/* The processor's cycle counter: a clock that costs no system call, for comparing durations. */
#ifndef RETTOKEN_ARCH_X86_64_TICKS_H
#define RETTOKEN_ARCH_X86_64_TICKS_H

#include <stdint.h>

static inline uint64_t ticks_now(void) { return __builtin_ia32_rdtsc(); }

#endif
