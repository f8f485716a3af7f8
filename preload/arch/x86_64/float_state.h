/* The floating-point state that outlasts a function call: rounding, exception flags and the like.
 */
#ifndef RETTOKEN_ARCH_FLOAT_STATE_H
#define RETTOKEN_ARCH_FLOAT_STATE_H

#include <stdint.h>

struct float_state {
  uint32_t x87[7], sse;
};

static inline void float_state_restore(const struct float_state *state) {
  __asm__ volatile("fnclex; fldenv %0; ldmxcsr %1" : : "m"(state->x87), "m"(state->sse));
}

/* Storing the x87's state masks its exceptions, so it is loaded again. */
static inline void float_state_save(struct float_state *state) {
  __asm__ volatile("fnstenv %0; stmxcsr %1" : "=m"(state->x87), "=m"(state->sse));
  float_state_restore(state);
}

#endif
