/* What the processor can do, and small services that depend on it. */
#ifndef RETTOKEN_ARCH_X86_64_CPU_H
#define RETTOKEN_ARCH_X86_64_CPU_H

#include <stdbool.h>

/* A process's addresses have this many bits. */
enum { ADDRESS_BITS = 47 };

/* Makes a function zero its scratch registers before it returns. Every function that handles tokens
 * needs it: a token left in a register may later be spilled to the very stack address that it was
 * made for, and would then poison that word. */
#define CLEARS_REGISTERS __attribute__((zero_call_used_regs("used")))

/* False until cpu_init. The unit tests clear it to reach the narrower loops. */
extern bool cpu_has_avx2;

/* May be called before any constructor has run. */
void cpu_init(void);

/* For the body of a loop that spins on a lock. */
static inline void cpu_relax(void) { __builtin_ia32_pause(); }

#endif
