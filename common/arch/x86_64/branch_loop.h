/* A loop whose branches the compiler cannot remove. */
#ifndef RETTOKEN_COMMON_ARCH_X86_64_BRANCH_LOOP_H
#define RETTOKEN_COMMON_ARCH_X86_64_BRANCH_LOOP_H

/* Takes one conditional branch `count` - 1 times. */
static inline void branch_loop(unsigned count) {
  __asm__ volatile("1: dec %0; jnz 1b" : "+r"(count) : : "cc");
}

#endif
