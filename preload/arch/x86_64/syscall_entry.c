#include "arch/x86_64/syscall_entry.h"

#include "arch/x86_64/syscall_layout.h"
#include "arch/x86_64/syscall_sites.h"

#include <linux/audit.h>
#include <sys/prctl.h>

#define HIDDEN __attribute__((visibility("hidden")))

/* In syscall_trampolines.S. */
extern const char syscall_entry_from_libc[] HIDDEN, syscall_entry_from_anywhere[] HIDDEN;
extern const char syscall_clones[] HIDDEN;

long (*syscall_handler)(struct call *call);

/* For syscall_trampolines.S: where each of its clone instructions goes on, and the child's
 * selector. */
uintptr_t syscall_clone_resumes[CLONE_PLACES];
const volatile char *syscall_clone_selector;

bool syscall_trap(const volatile char *selector) {
  if (!selector) return SYS(prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_OFF) == 0;
  struct range own = sys_code();
  return SYS(prctl, PR_SET_SYSCALL_USER_DISPATCH, PR_SYS_DISPATCH_ON, own.start,
             own.end - own.start, selector) == 0;
}

/* What the entry code calls. */
long syscall_enter(struct call *call);
long syscall_enter(struct call *call) {
  long (*handler)(struct call *) = __atomic_load_n(&syscall_handler, __ATOMIC_RELAXED);
  long result = handler ? handler(call) : syscall_repeat(call);
  /* The call's place may have been patched in the meantime. */
  if (call->resume == call->pc) call->resume = syscall_site_resume(call->pc);
  return result;
}

bool syscall_redirect(const siginfo_t *info, ucontext_t *context) {
  greg_t *registers = context->uc_mcontext.gregs;
  if (info->si_arch != AUDIT_ARCH_X86_64) return false;
  /* The instruction changes these two registers anyway. */
  registers[REG_RCX] = registers[REG_R11] = registers[REG_RIP];
  registers[REG_RIP] =
      (greg_t)(syscall_site_is_in_libc(registers[REG_RIP]) ? syscall_entry_from_libc
                                                           : syscall_entry_from_anywhere);
  return true;
}

void syscall_repeat_trapped(ucontext_t *context) {
  context->uc_mcontext.gregs[REG_RIP] -= SYSCALL_BYTES;
}

long syscall_repeat(struct call *call) {
  call->resume -= SYSCALL_BYTES;
  return call->number;
}

long syscall_return_from_signal(struct call *call) {
  call->resume = (uintptr_t)sys_signal_return;
  return call->number;
}

/* A child may wake on another stack, so it cannot find its way back by anything that was pushed.
 * Each place in the program that clones gets an instruction of its own, with a jump after it. */
bool syscall_prepare_clone(struct call *call, const volatile char *selector) {
  syscall_clone_selector = selector;
  for (size_t i = 0; i < CLONE_PLACES; i++) {
    uintptr_t found = 0;
    if (__atomic_compare_exchange_n(&syscall_clone_resumes[i], &found, call->resume, false,
                                    __ATOMIC_SEQ_CST, __ATOMIC_SEQ_CST) ||
        found == call->resume) {
      call->resume = (uintptr_t)syscall_clones + i * CLONE_BYTES;
      return true;
    }
  }
  return false;
}
