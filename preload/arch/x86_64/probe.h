/* The slow path of mode uninit's probes, probe.S, and the C functions that it calls.
 *
 * Saving the vector registers is slow, so probe.S calls probe_filter without doing so. The pragma
 * keeps the compiler from using them in the file that includes this one, which must do so first. */
#ifndef RETTOKEN_ARCH_X86_64_PROBE_H
#define RETTOKEN_ARCH_X86_64_PROBE_H

#pragma GCC target("general-regs-only")

#include <stdint.h>

/* What probe.S has on the stack. */
struct probe_frame {
  uintptr_t bp, r11;
  /* The return address. It points to the last two instructions of the probe's cold half. */
  const struct __attribute__((packed)) cold_tail {
    uint8_t jump;
    int32_t back;
    uint8_t test;
    uint32_t kind;
  } * tail;
};

/* A RETTOKEN_SEEN value. */
static inline unsigned probe_kind(const struct probe_frame *frame) { return frame->tail->kind; }

/* An address that no other probe has. */
static inline uintptr_t probe_identity(const struct probe_frame *frame) {
  return (uintptr_t)frame->tail;
}

/* The program's registers just after the probe. */
static inline uintptr_t probe_pc(const struct probe_frame *frame) {
  return (uintptr_t)&frame->tail->test + frame->tail->back;
}
static inline uintptr_t probe_sp(const struct probe_frame *frame) { return (uintptr_t)(frame + 1); }
static inline uintptr_t probe_frame_pointer(const struct probe_frame *frame) { return frame->bp; }

/* uninit/probe_filter.c defines these two. Unless the first returns 0, its result goes to the
 * second, which runs with all registers saved. */
unsigned probe_filter(uintptr_t byte, const struct probe_frame *frame);
void probe_note(uintptr_t byte, const struct probe_frame *frame, unsigned stretch);

#endif
