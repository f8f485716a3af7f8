/* System calls that bypass libc, errno, the interceptors and the executor's watch.
 *
 * A reset does not undo what they change. Memory that belongs to the program, the heap's included,
 * is therefore mapped and protected through libc. */
#ifndef RETTOKEN_COMMON_SYSCALL_H
#define RETTOKEN_COMMON_SYSCALL_H

#include "common/range.h"

#include <sys/syscall.h>

/* Returns the kernel's result: a negated errno on failure. */
long sys_call(long number, long a, long b, long c, long d, long e, long f);
#define SYS(name, ...) SYS_PADDED(SYS_##name, __VA_ARGS__, 0, 0, 0, 0, 0, 0)
#define SYS_PADDED(number, a, b, c, d, e, f, ...)                                                  \
  sys_call(number, (long)(a), (long)(b), (long)(c), (long)(d), (long)(e), (long)(f))
static inline bool sys_failed(long result) { return (unsigned long)result > -4096UL; }

/* The code that makes the runtime's own system calls. */
static inline struct range sys_code(void) {
  extern const char __start_rettoken_unwatched[] __attribute__((visibility("hidden")));
  extern const char __stop_rettoken_unwatched[] __attribute__((visibility("hidden")));
  return (struct range){(uintptr_t)__start_rettoken_unwatched,
                        (uintptr_t)__stop_rettoken_unwatched};
}

/* Where a signal handler of the runtime returns to. The executor does not trap this return. */
void sys_signal_return(void);

/* Calls function(argument) on the stack that ends at `top`. Unwinders see both stacks. */
long sys_call_on_stack(void *argument, long (*function)(void *), uintptr_t top);

#endif
