/* longjmp, exceptions and coroutines, which leave frames without running their epilogues. The
 * poison of exactly those frames is cleared here. */
#include "arch/x86_64/frames.h"
#include "arch/x86_64/trampoline.h"
#include "intercept/intercept.h"
#include "poison/fake_frames.h"
#include "poison/stack.h"

#include <setjmp.h>
#include <ucontext.h>

#define JUMP(name)                                                                                 \
  INTERCEPT(void, name, struct __jmp_buf_tag *buffer, int value) {                                 \
    fake_frames_note_jump();                                                                       \
    stack_scrub_up_to(jump_buffer_sp(buffer));                                                     \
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
  fake_frames_note_jump();
  stack_scrub_up_to(REAL(_Unwind_GetCFA)(context));
  REAL(_Unwind_SetIP)(context, landing_pad);
}

/* A new coroutine's stack may still be poisoned by an earlier one that never ended. */
DECLARE_REAL(void, makecontext, ucontext_t *context);
__attribute__((used)) static void *prepare_makecontext(const ucontext_t *context) {
  uintptr_t stack = (uintptr_t)context->uc_stack.ss_sp;
  traits.has_coroutines = true;
  if (poison_map) poison_map->clear(stack, stack + context->uc_stack.ss_size);
  return REAL(makecontext);
}

/* It takes any number of arguments. */
TRAMPOLINE(makecontext, prepare_makecontext);
