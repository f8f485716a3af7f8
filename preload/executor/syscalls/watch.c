#include "executor/syscalls/watch.h"

#include "arch/x86_64/syscall_sites.h"
#include "base/process.h"
#include "base/segments.h"
#include "executor/syscalls/run.h"

#include <sys/prctl.h>
#include <sys/single_threaded.h>

enum {
  TRAP_CODE = 2, /* the si_code of a trap: SYS_USER_DISPATCH, which only newer libcs define */
  ROOMY_STACK = 32 << 10,
  /* A run with so many traps does not wait for its end to have their sites patched. */
  MANY_TRAPS = 256,
};

struct sigsys sigsys;
THREAD_LOCAL bool sigsys_is_blocked;

static volatile char selector; /* the kernel reads it at each call */
static unsigned long traps;

/* The sites in libc that this run's calls were trapped at. Threads may race, and lose an entry. */
static struct site {
  uintptr_t pc;
  long number;
} trapped[64];

static void note_site(uintptr_t pc, long number) {
  struct site *site = trapped;
  while (site < trapped + COUNT_OF(trapped) - 1 && site->pc && site->pc != pc) site++;
  *site = (struct site){pc, number};
}

void watch_patch_sites(void) {
  for (struct site *site = trapped; site < trapped + COUNT_OF(trapped) && site->pc; site++) {
    syscall_site_patch(site->pc, site->number);
    site->pc = 0;
  }
}

unsigned long watch_traps(void) { return traps; }

/* The signal is sent again, to arrive under the program's own action when our handler returns. */
static void pass_on(const siginfo_t *info, ucontext_t *context) {
  if (syscall_handler) syscall_handler(&(struct call){.number = CALL_REAL_SIGSYS});
  if (sigsys_is_blocked) sigaddset(&context->uc_sigmask, SIGSYS);
  watch_stop();
  if (info->si_code == TRAP_CODE) {
    syscall_repeat_trapped(context);
    return;
  }
  change_signal_mask(SIG_BLOCK, signal_bit(SIGSYS));
  SYS(rt_tgsigqueueinfo, SYS(getpid, 0), SYS(gettid, 0), SIGSYS, info);
}

static void on_sigsys(int number, siginfo_t *info, void *context) {
  (void)number;
  if (info->si_code != TRAP_CODE || !syscall_redirect(info, context)) {
    pass_on(info, context);
    return;
  }
  traps++;
  uintptr_t pc = (uintptr_t)info->si_call_addr;
  if (!this_run.by_reset || !syscall_site_is_in_libc(pc) || info->si_syscall == SYS_rt_sigreturn)
    return;
  note_site(pc, info->si_syscall);
  if (traps % MANY_TRAPS != 0 || !__libc_single_threaded) return;
  run_calls_unfinished++; /* a run must not be cut short with a site half patched */
  watch_patch_sites();
  run_calls_unfinished--;
}

/* A signal stack spares small coroutine stacks the signal's frame. But a program's own may be too
 * small for any signal, if it expects none. */
void watch_follow_signal_stack(void) {
  stack_t stack = {0};
  SYS(sigaltstack, NULL, &stack);
  unsigned long flags = SA_SIGINFO | SA_NODEFER | SA_RESTART | KERNEL_SA_RESTORER |
                        (stack.ss_size >= ROOMY_STACK ? SA_ONSTACK : 0);
  set_action(SIGSYS, &(struct kernel_action){on_sigsys, flags, sys_signal_return, 0}, NULL);
}

static void set_blocked_by_handlers(bool blocked) {
  for (uint64_t set = sigsys.blocked_by; set; set &= set - 1) {
    int number = __builtin_ctzl(set) + 1;
    struct kernel_action action;
    set_action(number, NULL, &action);
    action.mask = (action.mask & ~signal_bit(SIGSYS)) | (blocked ? signal_bit(SIGSYS) : 0);
    set_action(number, &action, NULL);
  }
}

void watch_prepare(long (*handler)(struct call *)) {
  syscall_sites_init(libc_code());
  sigsys.blocked_by = 0;
  for (int number = 1; number <= LAST_SIGNAL; number++) {
    struct kernel_action action = {0};
    set_action(number, NULL, &action);
    if (number == SIGSYS)
      sigsys.action = action;
    else if (action.mask & signal_bit(SIGSYS))
      sigsys.blocked_by |= signal_bit(number);
  }
  sigsys_is_blocked = change_signal_mask(SIG_BLOCK, 0) & signal_bit(SIGSYS);
  syscall_handler = handler;
  selector = SYSCALL_DISPATCH_FILTER_BLOCK;
  traps = 0;
}

bool watch_start(void) {
  watch_follow_signal_stack();
  set_blocked_by_handlers(false);
  if (sigsys_is_blocked) change_signal_mask(SIG_UNBLOCK, signal_bit(SIGSYS));
  if (syscall_trap(&selector)) return true;
  watch_stop();
  return false;
}

void watch_stop(void) {
  selector = SYSCALL_DISPATCH_FILTER_ALLOW;
  syscall_handler = NULL;
  syscall_trap(NULL);
  set_action(SIGSYS, &sigsys.action, NULL);
  set_blocked_by_handlers(true);
  if (sigsys_is_blocked) change_signal_mask(SIG_BLOCK, signal_bit(SIGSYS));
}

long watch_clone(struct call *call, bool watch_child) {
  if (syscall_prepare_clone(call, watch_child ? &selector : NULL)) return call->number;
  run_retire(call);
  watch_stop();
  return syscall_repeat(call);
}
