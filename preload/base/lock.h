/* A lock that needs no set-up, and costs no atomic operation while the process has one thread. */
#ifndef RETTOKEN_BASE_LOCK_H
#define RETTOKEN_BASE_LOCK_H

#include "arch/x86_64/cpu.h"
#include "base/sys.h"

#include <linux/futex.h>
#include <sys/single_threaded.h>

enum { LOCK_FREE, LOCK_HELD, LOCK_WANTED };

struct lock {
  uint32_t state;
};

static inline bool lock_try(struct lock *lock) {
  uint32_t expected = LOCK_FREE;
  if (!__libc_single_threaded)
    return __atomic_compare_exchange_n(&lock->state, &expected, LOCK_HELD, false, __ATOMIC_ACQUIRE,
                                       __ATOMIC_RELAXED);
  if (lock->state != LOCK_FREE) return false;
  lock->state = LOCK_HELD;
  __atomic_signal_fence(__ATOMIC_SEQ_CST);
  return true;
}

/* Does not wait if the process has one thread. Then only a signal handler can find the lock held,
 * and the code that holds it cannot go on until the handler returns. */
static inline void lock_take(struct lock *lock) {
  if (LIKELY(lock_try(lock)) || __libc_single_threaded) return;
  for (int spins = 0; spins < 100; spins++) {
    cpu_relax();
    if (__atomic_load_n(&lock->state, __ATOMIC_RELAXED) == LOCK_FREE && lock_try(lock)) return;
  }
  while (__atomic_exchange_n(&lock->state, LOCK_WANTED, __ATOMIC_ACQUIRE) != LOCK_FREE)
    SYS(futex, &lock->state, FUTEX_WAIT_PRIVATE, LOCK_WANTED);
}

static inline void lock_release(struct lock *lock) {
  if (__libc_single_threaded)
    __atomic_store_n(&lock->state, LOCK_FREE, __ATOMIC_RELEASE);
  else if (__atomic_exchange_n(&lock->state, LOCK_FREE, __ATOMIC_RELEASE) == LOCK_WANTED)
    SYS(futex, &lock->state, FUTEX_WAKE_PRIVATE, 1);
}

#endif
