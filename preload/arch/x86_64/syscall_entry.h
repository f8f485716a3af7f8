/* Brings the program's system calls to a C function, in place of the kernel.
 *
 * A call gets here in one of two ways. The kernel traps it with SIGSYS, and the signal handler
 * redirects the thread; or its instruction has been patched to jump here (syscall_sites.h). Either
 * way the function runs as ordinary code of the calling thread, on that thread's stack, and so it
 * may block, be interrupted by signals and be unwound like the call itself. */
#ifndef RETTOKEN_ARCH_SYSCALL_ENTRY_H
#define RETTOKEN_ARCH_SYSCALL_ENTRY_H

#include "common/syscall.h"

#include <signal.h>

/* A system call of the program's. The entry code builds this on the stack. */
struct call {
  long number, argument[6]; /* the program gets the arguments' registers back from here */
  uintptr_t resume;         /* where it goes on; a system call instruction ends just there */
  uintptr_t pc;             /* the end of the program's own instruction */
};

/* Takes every call, and returns its result. While this is NULL, the kernel takes them. */
extern long (*syscall_handler)(struct call *call);

/* For a SIGSYS handler: has the interrupted thread go to syscall_handler when the handler returns.
 * False for a call that was made in another way than by the 64-bit instruction. */
bool syscall_redirect(const siginfo_t *info, ucontext_t *context);

/* For a SIGSYS handler: has the thread make the trapped call again. */
void syscall_repeat_trapped(ucontext_t *context);

/* A handler returns what these return, for calls that cannot be made from a C function. */

/* Has the program make the call itself, which is trapped again unless the watch has ended. */
long syscall_repeat(struct call *call);
/* Makes rt_sigreturn, on the program's stack. */
long syscall_return_from_signal(struct call *call);
/* Makes a call that starts a thread or a process, with the program's stack and registers. If
 * `selector` is set, the child's calls are trapped too. False if it cannot be done. */
bool syscall_prepare_clone(struct call *call, const volatile char *selector);

/* Has the kernel trap the calling thread's system calls, but for the runtime's own, for as long as
 * the byte at `selector` is 1. With NULL it stops. */
bool syscall_trap(const volatile char *selector);

#endif
