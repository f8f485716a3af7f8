/* Non-local exits: the frames that they skip are scrubbed of tokens, and no others. */
#include "intercept/intercept.h"
#include "poison/stack.h"

#include <setjmp.h>

/* glibc keeps the stack pointer in word 6, XORed with the thread's guard and rotated. */
static uintptr_t stack_pointer_in(const struct __jmp_buf_tag *buffer) {
  uintptr_t guard, hidden = buffer->__jmpbuf[6];
  __asm__("mov %%fs:0x30, %0" : "=r"(guard));
  return (hidden >> 17 | hidden << 47) ^ guard;
}

#define JUMP(name)                                                                                 \
  INTERCEPT(void, name, struct __jmp_buf_tag *buffer, int value) {                                 \
    stack_scrub_up_to(stack_pointer_in(buffer));                                                   \
    REAL(name)(buffer, value);                                                                     \
  }
JUMP(longjmp)
JUMP(_longjmp)
JUMP(siglongjmp)
JUMP(__longjmp_chk)

/* A personality routine calls this once it has chosen a landing pad, be it a catch or a clean-up.
 * The context's frame address is then the stack pointer that the pad will get. */
DECLARE_REAL(uintptr_t, _Unwind_GetCFA, void *context);
INTERCEPT(void, _Unwind_SetIP, void *context, uintptr_t landing_pad) {
  stack_scrub_up_to(REAL(_Unwind_GetCFA)(context));
  REAL(_Unwind_SetIP)(context, landing_pad);
}
