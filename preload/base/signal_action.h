/* Signal actions and masks as the kernel takes them, for code that must not go through libc. */
#ifndef RETTOKEN_BASE_SIGNAL_ACTION_H
#define RETTOKEN_BASE_SIGNAL_ACTION_H

#include "base/sys.h"

#include <signal.h>

enum { LAST_SIGNAL = 64, KERNEL_SA_RESTORER = 0x04000000 };

/* The kernel's struct sigaction. All zeros is the default action. */
struct kernel_action {
  void (*handler)(int, siginfo_t *, void *);
  unsigned long flags;
  void (*restorer)(void);
  uint64_t mask;
};

static inline uint64_t signal_bit(int number) { return (uint64_t)1 << (number - 1); }

static inline long set_action(int number, const struct kernel_action *action,
                              struct kernel_action *old) {
  return SYS(rt_sigaction, number, action, old, sizeof(uint64_t));
}

/* Changes the calling thread's mask as sigprocmask does, and returns the old one. */
static inline uint64_t change_signal_mask(int how, uint64_t mask) {
  uint64_t old = 0;
  SYS(rt_sigprocmask, how, &mask, &old, sizeof mask);
  return old;
}

#endif
