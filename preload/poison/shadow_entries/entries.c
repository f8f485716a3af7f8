/* What GCC's own ASan instrumentation calls in mode shadow. */
#include "arch/x86_64/frames.h"
#include "base/real.h"
#include "base/thread.h"
#include "intercept/check.h"
#include "intercept/signal_stack.h"
#include "poison/shadow.h"

/* These return if the poison turns out to be a dead frame's. */
#define CHECKS(direction, write, suffix, call_suffix, bytes, ...)                                  \
  ENTRY(void, __asan_report_##direction##suffix##_noabort, __VA_ARGS__) {                          \
    check_closely(address, bytes, write);                                                          \
  }                                                                                                \
  ENTRY(void, __asan_##direction##call_suffix##_noabort, __VA_ARGS__) {                            \
    if (poison_find(address, bytes)) check_closely(address, bytes, write);                         \
  }
#define OF_SIZE(size)                                                                              \
  CHECKS(load, false, size, size, size, uintptr_t address)                                         \
  CHECKS(store, true, size, size, size, uintptr_t address)
OF_SIZE(1)
OF_SIZE(2)
OF_SIZE(4)
OF_SIZE(8)
OF_SIZE(16)
CHECKS(load, false, _n, N, size, uintptr_t address, size_t size)
CHECKS(store, true, _n, N, size, uintptr_t address, size_t size)

ENTRY(void, __asan_poison_stack_memory, uintptr_t start, size_t size) {
  shadow_map.set(start, start + size, RETTOKEN_SCOPE);
}
ENTRY(void, __asan_unpoison_stack_memory, uintptr_t start, size_t size) {
  shadow_map.clear(start, start + size);
}

/* The block is noted under the return address of our caller. That has a frame pointer, like every
 * function with an alloca. */
ENTRY(void, __asan_alloca_poison, uintptr_t block, size_t size) {
  const struct frame_record *frame = __builtin_frame_address(0);
  if ((intptr_t)size >= 0) shadow_guard_alloca(block, size, frame->caller->return_address);
}
ENTRY(void, __asan_allocas_unpoison, uintptr_t lowest, uintptr_t limit) {
  if (lowest) shadow_map.clear(lowest, align_down(limit, 8));
}

/* Called before a function that does not return, such as longjmp. The frames that it abandons must
 * leave no poison, because GCC's prologues expect a clean shadow. It is not known how far it will
 * jump, so the rest of the stack is cleared. */
PUBLIC_ENTRY(void, __asan_handle_no_return, void) {
  if (poison_map != &shadow_map) return;
  uintptr_t here = (uintptr_t)__builtin_frame_address(0);
  struct range stack = this_thread.stack, signal_stack = signal_stack_range();
  if (range_has(signal_stack, here)) shadow_map.clear(here, signal_stack.end);
  shadow_map.clear(range_has(stack, here) ? here : stack.start, stack.end);
}
